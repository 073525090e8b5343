import { expect, test } from 'vitest';
import { adam, adamState } from './adam.ts';

test('two steps match a worked case', () => {
  const weights = Float32Array.of(1, 1, 1);
  const step = adam(adamState(weights), 0.1);

  // After bias correction the first step is lr·sign(g), whatever the size of g.
  step(Float32Array.of(2, -0.001, 0));
  expect([...weights]).toEqual([expect.closeTo(0.9, 6), expect.closeTo(1.1, 5), 1]);

  // m = 0.9·0.2 − 0.1 = 0.08 and v = 0.999·0.004 + 0.001 = 0.004996, so the step is
  // 0.1·(0.08/0.19)/√(0.004996/0.001999) = 0.0266337.
  step(Float32Array.of(-1, -0.001, 0));
  expect([...weights]).toEqual([expect.closeTo(0.8733663, 6), expect.closeTo(1.2, 5), 1]);
});
