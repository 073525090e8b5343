import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { randomStream } from '#shared/util/random';
import { blochFactor, gaugeCovariant, nextZone } from './bloch_gauge_pde.ts';
import { mlp_tiny } from './kit/index.ts';
import { predict } from './kit/training/evaluate.ts';
import { initialWeights } from './kit/training/model.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));

test.each([-14, -2.5, 0, 1, 9])('the true factor obeys the Bloch identity at q = %d', (q) => {
  expect(blochFactor(0.15, 2.5, q + 2 * Math.PI)).toEqual(near(nextZone(blochFactor(0.15, 2.5, q))));
});

test('at a source, the factor has its closed form, for the slowest decay in the data too', () => {
  const [a, b, q] = [0.3, 1, 1.3];
  const decay = Math.sqrt(b / a);
  const expected = Math.sinh(decay) / (Math.cosh(decay) - Math.cos(q)) / (2 * Math.sqrt(a * b));
  expect(blochFactor(a, b, q)[0]).toBeCloseTo(expected, 7);
});

test('the idea is the plain network in the first zone, and obeys the identity across all five', async () => {
  const tf = await loadWasm();
  const network = mlp_tiny({ inputs: 3, outputs: 32 });
  const weights = initialWeights(network, randomStream(0, 'weights'));
  const inputs = [-4.7, -2.7, -0.7, 1.3, 3.3].map((k) => [0.4, -0.2, k]);

  const plain = await predict(tf, network, weights, inputs);
  const folded = await predict(tf, gaugeCovariant(network), weights, inputs);

  expect(folded[2]).toEqual(near(plain[2]));
  expect(folded.slice(1)).toEqual(folded.slice(0, -1).map((u) => near(nextZone(u))));
  expect(plain[3]).not.toEqual(near(nextZone(plain[2])));
});
