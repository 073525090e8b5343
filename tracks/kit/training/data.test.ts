import { expect, test } from 'vitest';
import { drawSplits } from './data.ts';

const draw = (random) => ({ x: [random.uniform()], y: [] });

test('splits share no example, and resizing one leaves the others alone', () => {
  const data = drawSplits(3, { train: 5, val: 4, test: 3 }, draw);
  expect(new Set(Object.values(data).flatMap((split) => split.map(({ x }) => x[0]))).size).toBe(12);
  expect(drawSplits(3, { train: 50, test: 3 }, draw).test).toEqual(data.test);
  expect(drawSplits(4, { test: 3 }, draw).test).not.toEqual(data.test);
});
