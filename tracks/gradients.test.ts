// Some wasm kernels are silently wrong, so every model's gradient is held against finite differences.
import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { randomStream } from '#shared/util/random';
import { gaugeCovariant } from './bloch_gauge_pde.ts';
import { mlp_tiny, transformer_tiny } from './kit/index.ts';
import { lossAndGradient, predict } from './kit/training/evaluate.ts';
import { initialWeights } from './kit/training/model.ts';
import { dot, range, rootMeanSquare, subtract } from './kit/training/vectors.ts';
import { kpzCell } from './kpz_field_forecast.ts';

const tf = await loadWasm();
/** Large enough to rise above float32 rounding, and small enough to cross few of ReLU's kinks. */
const STEP = 0.002;
const norm = (vector) => Math.sqrt(dot(vector, vector));
const unit = (vector) => {
  const length = norm(vector) || 1;
  return vector.map((value) => value / length);
};

test.each([
  ['mlp_tiny', mlp_tiny({ inputs: 4, outputs: 3 }), 4, 3],
  ['mlp_tiny with one output', mlp_tiny({ inputs: 4, outputs: 1 }), 4, 1],
  ['transformer_tiny', transformer_tiny({ tokens: 6, features: 2, outputs: 2 }), 12, 2],
  [
    'transformer_tiny as `sequence` sizes it',
    transformer_tiny({ tokens: 32, features: 1, outputs: 1 }),
    32,
    1,
  ],
  ['the Bloch head', gaugeCovariant(mlp_tiny({ inputs: 3, outputs: 32 })), 3, 32],
  ['the KPZ cell', kpzCell(2.4), 512, 512],
])('%s', async (_, model, inputs, outputs) => {
  const random = randomStream(0, 'gradients');
  const normals = (length) => range(length).map(() => 2 * random.normal());
  const batch = range(3).map(() => ({ x: normals(inputs), y: normals(outputs) }));
  const weights = initialWeights(model, random).map((weight) => weight + 0.1 * random.normal());
  const { gradient } = await lossAndGradient(tf, model, weights, batch);

  async function lossAt(offset, direction, step) {
    const moved = weights.map((weight, index) => weight + step * (direction[index - offset] ?? 0));
    const predictions = await predict(
      tf,
      model,
      moved,
      batch.map(({ x }) => x),
    );
    return (
      rootMeanSquare(
        subtract(
          predictions.flat(),
          batch.flatMap(({ y }) => y),
        ),
      ) ** 2
    );
  }

  const loss = await lossAt(0, [], 0);
  let offset = 0;
  for (const [name, { shape }] of Object.entries(model.parameters)) {
    const part = Array.from(gradient.subarray(offset, offset + tf.util.sizeFromShape(shape)));
    // The gradient's own direction shows a wrong scale, and a random one shows a missing term.
    for (const direction of [unit(part), unit(normals(part.length))]) {
      const ahead = ((await lossAt(offset, direction, STEP)) - loss) / STEP;
      const behind = (loss - (await lossAt(offset, direction, -STEP))) / STEP;
      // A kink of ReLU within the step spoils the central difference, and one of the two sides.
      const errors = [(ahead + behind) / 2, ahead, behind].map((slope) =>
        Math.abs(slope - dot(part, direction)),
      );
      expect(Math.min(...errors), name).toBeLessThan(0.01 * norm(part) + 5e-4);
    }
    offset += part.length;
  }
  expect(offset).toBe(gradient.length);
});
