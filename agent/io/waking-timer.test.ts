import { expect, it, onTestFinished, vi } from 'vitest';
import { afterWakingMs } from './waking-timer.ts';

it('does not count the time for which the process was suspended', () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now());
  onTestFinished(() => vi.useRealTimers().restoreAllMocks());
  const timedOut = vi.fn();
  afterWakingMs(10_000, timedOut);
  vi.advanceTimersByTime(5000);
  vi.setSystemTime(Date.now() + 3_600_000);
  vi.advanceTimersByTime(4000);
  expect(timedOut).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5000);
  expect(timedOut).toHaveBeenCalledOnce();
});
