import { expect, test } from 'vitest';
import { normalCdf } from '#shared/stats/distributions';
import { randomStream } from '#shared/util/random';
import { mean, range } from './kit/training/vectors.ts';
import { sobol, sobolNormals } from './stochastic_expectation.ts';

const strata = (points) => points.map((point) => Math.floor(point * points.length)).sort((a, b) => a - b);

test('the sequence starts as Sobol defined it', () => {
  expect(range(8).map(sobol)).toEqual([0, 0.5, 0.75, 0.25, 0.375, 0.875, 0.625, 0.125]);
});

test.each([16, 32, 1024])(
  '%i shifted points put one draw in each equally likely slice of the Gaussian',
  (count) => {
    const random = randomStream(0, 'strata');
    for (const _ of range(5))
      expect(strata(sobolNormals(random, count).map(normalCdf))).toEqual(range(count));
  },
);

test('each draw is standard normal on its own', () => {
  const random = randomStream(0, 'marginal');
  const batches = range(4000).map(() => sobolNormals(random, 4));
  for (const position of range(4)) {
    expect(Math.abs(mean(batches.map((batch) => batch[position])))).toBeLessThan(0.06);
    expect(Math.abs(mean(batches.map((batch) => batch[position] ** 2)) - 1)).toBeLessThan(0.09);
  }
});
