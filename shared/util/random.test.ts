import { expect, test } from 'vitest';
import { normalCdf } from '../stats/distributions.ts';
import { randomStream } from './random.ts';

const DRAWS = 20_000;
const draws = (draw, length = DRAWS) => Array.from({ length }, draw);

/** Kolmogorov's statistic against the uniform distribution. Chance exceeds 1.95 once in a thousand. */
function kolmogorov(values) {
  const gaps = values
    .toSorted((a, b) => a - b)
    .map((value, rank) => Math.abs(value - (rank + 0.5) / values.length));
  return Math.sqrt(values.length) * Math.max(...gaps);
}

/** Pearson's statistic against `cells` equally likely outcomes. */
function chiSquare(outcomes, cells) {
  const counts = new Map();
  for (const outcome of outcomes) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  expect(counts.size).toBe(cells);
  const expected = outcomes.length / cells;
  return [...counts.values()].reduce((total, count) => total + (count - expected) ** 2 / expected, 0);
}

// A change here changes every result that has been published or cached.
test('streams are pinned to known values', () => {
  const random = randomStream(0, 'weights');
  expect({
    uint32: draws(random.uint32, 3),
    uniform: random.uniform(),
    normal: random.normal().toFixed(12),
    below: random.below(1000),
    permutation: random.permutation(6).join(' '),
    other: randomStream(1003, 'data/train').uint32(),
  }).toMatchInlineSnapshot(`
    {
      "below": 488,
      "normal": "-0.605410291991",
      "other": 336246036,
      "permutation": "4 1 0 3 2 5",
      "uint32": [
        1853017383,
        2672850273,
        1686165069,
      ],
      "uniform": 0.35936478979419917,
    }
  `);
});

test('uniform draws are uniform on their interval', () => {
  const random = randomStream(1, 'uniform');
  expect(kolmogorov(draws(() => (random.uniform(-3, 5) + 3) / 8))).toBeLessThan(1.95);
});

test('normal draws are normal', () => {
  const random = randomStream(1, 'normal');
  expect(kolmogorov(draws(() => normalCdf(random.normal())))).toBeLessThan(1.95);
});

test('the first draws of consecutive seeds are uniform', () => {
  expect(kolmogorov(draws((_, seed) => randomStream(seed, 'data').uniform()))).toBeLessThan(1.95);
});

// The bounds below are the 99.9th percentiles of chi-square with 23 and 63 degrees of freedom.
test('every permutation is equally likely', () => {
  const random = randomStream(1, 'permutation');
  const orders = draws(() => random.permutation(4).join(''));
  expect(new Set(orders.map((order) => [...order].sort().join('')))).toEqual(new Set(['0123']));
  expect(chiSquare(orders, 24)).toBeLessThan(49.7);
});

test.each([
  [0, 'data', 1, 'data'],
  [0, 'data', 0, 'datb'],
  [0, 'ab', 0, 'ba'],
  [1, '1', 11, ''],
])('the streams (%i, "%s") and (%i, "%s") are independent', (seed, name, otherSeed, otherName) => {
  const [one, other] = [randomStream(seed, name), randomStream(otherSeed, otherName)];
  const pairs = draws(() => 8 * one.below(8) + other.below(8));
  expect(chiSquare(pairs, 64)).toBeLessThan(103.4);
});

test('drawing from one stream does not shift another', () => {
  const alone = draws(randomStream(5, 'batches').uint32, 10);
  const [batches, noise] = [randomStream(5, 'batches'), randomStream(5, 'noise')];
  const interleaved = draws(() => {
    noise.normal();
    return batches.uint32();
  }, 10);
  expect(interleaved).toEqual(alone);
});
