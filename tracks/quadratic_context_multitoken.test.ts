import { expect, test } from 'vitest';
import { randomStream } from '#shared/util/random';
import { dot, mean, range, slope } from './kit/training/vectors.ts';
import { shrinkageMatrix, tokenSampler } from './quadratic_context_multitoken.ts';

const shrink = (vector) => shrinkageMatrix().map((row) => dot(row, vector));
const near = (values) => values.map((value) => expect.closeTo(value, 10));
/** K·x from its definition: 2I + 2L, where a token's neighbours are 4 numbers away. */
const precisionTimes = (x) =>
  x.map((value, index) => 2 * value + 2 * (2 * value - x.at(index - 4) - x[(index + 4) % 32]));
/** The second ring mode in the second feature, with length 1. */
const wave = range(32).map((index) => (index % 4 === 1 ? Math.cos((Math.PI / 2) * (index >> 2)) / 2 : 0));

test('the second ring mode has eigenvalue 6 and shrinks by 0.4', () => {
  expect(precisionTimes(wave)).toEqual(near(wave.map((value) => 6 * value)));
  expect(shrink(wave)).toEqual(near(wave.map((value) => 0.4 * value)));
});

test('the shrinkage inverts I + 0.25K', () => {
  const random = randomStream(0, 'vector');
  const x = range(32).map(() => random.normal());
  expect(shrink(precisionTimes(x).map((value, index) => x[index] + 0.25 * value))).toEqual(near(x));
});

test('in the data, that mode has variance 1/6 and its best shrinkage is 0.4', () => {
  const [draw, random] = [tokenSampler(), randomStream(0, 'data')];
  const examples = range(8000).map(() => draw(random));
  const [noisy, clean] = ['x', 'y'].map((key) => examples.map((example) => dot(wave, example[key])));
  expect(Math.abs(mean(clean.map((value) => value ** 2)) - 1 / 6)).toBeLessThan(0.01);
  expect(Math.abs(slope(noisy, clean) - 0.4)).toBeLessThan(0.02);
});
