import { expect, it } from 'vitest';
import { limits } from '#shared/model/limits';
import { CurveRecorder } from './curves.ts';

it('thins a long curve evenly, keeps its ends, and leaves a short one whole', () => {
  const recorder = new CurveRecorder();
  for (let step = 0; step < 100_000; step++)
    recorder.add(step, step % 10_000 ? { loss: -step } : { loss: -step, val: step });
  const { loss, val } = recorder.curves();
  expect(val).toHaveLength(10);
  expect(loss.length).toBeLessThanOrEqual(limits.curveValues);
  expect(loss.slice(0, 3).map(([step]) => step)).toEqual([0, 32, 64]);
  expect(loss.at(-1)).toEqual([99_999, -99_999]);
});
