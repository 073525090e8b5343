import { expect, it } from 'vitest';
import { randomStream } from '../util/random.ts';
import { PairedTest, pairedStatistics, sequentialTest } from './comparison.ts';
import { lookSizes, SequentialTest } from './sequential.ts';
import { signFlipTest } from './sign-flip.ts';

const pairsOf = (differences) => differences.map((idea) => ({ baseline: 0, idea }));
const random = randomStream(0, 'sequential tests');
const normals = (length, shift = 0) => Array.from({ length }, () => shift + random.normal());

it('looks every four pairs, and at the last', () => {
  expect(lookSizes({ first: 8, most: 18 })).toEqual([8, 12, 16, 18]);
  expect(lookSizes({ first: 8, most: 32 }, 12)).toEqual([8, 12]);
});

it('is the plain test where there is one look', () => {
  for (const count of [6, 9, 13]) {
    const pairs = pairsOf(normals(count, 0.8));
    const [test, plain] = [new SequentialTest(pairs, { first: count, most: count }), signFlipTest(pairs)];
    expect(test.pValue() / plain.pValue).toBeCloseTo(1, 3);
    expect(test.interval()).toEqual(plain.interval.map((end) => expect.closeTo(end, 5)));
  }
});

it('gives a clean sweep of 8 pairs in 32 a quarter of alpha', () => {
  expect(new SequentialTest(pairsOf([1, 2, 3, 4, 5, 6, 7, 8]), { first: 8, most: 32 }).pValue()).toBeCloseTo(
    4 * (2 / 256),
    5,
  );
  const early = new SequentialTest(pairsOf([1, 2, 3, 4, 5, 6, 7, 8]), { first: 8, most: 64 });
  expect([early.rejects(), early.interval()]).toEqual([false, null]);
});

it.each([
  ['any sizes', normals(10).map(Math.abs)],
  ['ties', [1, 1, 1, 2, 2, 0, 1, 3, 1, 1].map((size) => size / 10)],
  ['a diverged run at the second look', [...normals(7).map(Math.abs), Number.NaN, 1, 2]],
])('rejects under 5%% of all the ways to sign 10 pairs of %s, over both looks', (_, sizes) => {
  const looks = { first: 6, most: 10 };
  let rejected = 0;
  for (let pattern = 0; pattern < 512; pattern++) {
    const pairs = sizes.map((size, index) =>
      (pattern >> index) & 1 ? { baseline: size, idea: 0 } : { baseline: 0, idea: size },
    );
    rejected += [6, 10].some((count) => sequentialTest(pairs.slice(0, count), 'minimize', looks).rejects());
  }
  expect(rejected / 512).toBeLessThan(0.05);
  expect(rejected / 512).toBeGreaterThan(0.015);
});

it('has a p and an interval that agree with each other, and are wider than the plain ones', () => {
  for (let trial = 0; trial < 30; trial++) {
    const pairs = pairsOf(normals(16, 0.6));
    const { p_value, ci95, looks } = pairedStatistics(
      new PairedTest(pairs, 'minimize', { looks: { first: 8, most: 32 } }),
    );
    expect(looks).toEqual([8, 12, 16]);
    expect(p_value < 0.05).toBe(ci95[0] > 0 || ci95[1] < 0);
    const plain = signFlipTest(pairs);
    expect(p_value).toBeGreaterThan(plain.pValue);
    expect(ci95[1] - ci95[0]).toBeGreaterThan(plain.interval[1] - plain.interval[0]);
  }
});
