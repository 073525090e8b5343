import { expect, it } from 'vitest';
import { progressText } from '#client/terminal/progress';
import { Pace } from './pace.ts';

const shards = (done, cached = 0, total = 40) => ({ total, done, cached, running: 2, partial: 0 });

it('estimates the time left from trained shards, and not from cached ones or from time spent waiting', () => {
  const pace = new Pace();
  pace.sample(shards(0), true, -90_000);
  pace.sample(shards(0), true, 0);
  expect(pace.secondsLeft(shards(20, 20), 5000)).toBeNull();
  const status = {
    state: 'running',
    phase: 'pair',
    shards: shards(25, 20),
    eta_seconds: pace.secondsLeft(shards(25, 20), 50_000),
  };
  expect(progressText(status)).toBe('25/40 shards (20 cached), pairs, 2 running, ETA 2m 30s');
});

it('follows a pool that has become faster', () => {
  const pace = new Pace();
  for (const [done, seconds] of [
    [0, 0],
    [100, 1000],
    [200, 1100],
  ])
    pace.sample(shards(done, 0, 1000), false, 1000 * seconds);
  expect(pace.secondsLeft(shards(200, 0, 1000), 1_100_000)).toBe(800);
});
