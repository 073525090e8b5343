import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { randomStream } from '#shared/util/random';
import { predict } from './kit/training/evaluate.ts';
import { range } from './kit/training/vectors.ts';
import { kpzCell, kpzStep } from './kpz_field_forecast.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));

test('one step from a spike in a corner matches the case worked out on paper', () => {
  // At the spike ∇²h = −12 and ∇h = 0, so h = 2 + 0.025·0.5·(−12) = 1.85.
  // At its six neighbours, three of them across an edge, ∇²h = 2 and |∇h|² = 1, so h = 0.025·(0.5·2 + 1.2) = 0.055.
  const flat = new Array(512).fill(0);
  const expected = flat.with(0, 1.85);
  for (const site of [1, 7, 8, 56, 64, 448]) expected[site] = 0.055;
  expect(kpzStep(flat.with(0, 2))).toEqual(near(expected));
});

test('with the true weights, the cell takes the true step', async () => {
  const random = randomStream(0, 'fields');
  const fields = range(2).map(() => range(512).map(() => random.normal()));
  const weights = Float32Array.of(0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0);
  const forecasts = await predict(await loadWasm(), kpzCell(2.4), weights, fields);
  expect(forecasts).toEqual(fields.map((field) => near(kpzStep(field))));
});
