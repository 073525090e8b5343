// Denoise a ring of tokens that the quadratic energy ½·xᵀKx couples, where K = 2I + 2L and L is the ring's
// Laplacian. Both systems add an MLP's correction to a first guess: the noisy input y for the baseline, and
// (I + σ²K)⁻¹y for the idea.
import {
  bySystem,
  defineTrack,
  drawSplits,
  type Example,
  type Model,
  mlp_tiny,
  type Random,
  readConfig,
  type TrainedModel,
  train,
  type Vector,
} from './kit/index.ts';
import { dot, mean, range } from './kit/training/vectors.ts';

const TOKENS = 8;
const FEATURES = 4;
const SIZE = TOKENS * FEATURES;
const NOISE_SD = 0.5;
const SIGNATURE_MODE = 2;

/** K's eigenvalue for the wave that goes `mode` times round the ring. */
const eigenvalue = (mode: number): number => 2 + 2 * (2 - 2 * Math.cos((2 * Math.PI * mode) / TOKENS));

const shrinkage = (mode: number): number => 1 / (1 + NOISE_SD ** 2 * eigenvalue(mode));

/** The symmetric matrix that scales each wave of the ring by `gain`, for each feature on its own. */
function ringFilter(gain: (mode: number) => number): number[][] {
  return range(SIZE).map((row) =>
    range(SIZE).map((column) => {
      const distance = (row - column) / FEATURES;
      if (!Number.isInteger(distance)) return 0;
      return mean(
        range(TOKENS).map((mode) => gain(mode) * Math.cos((2 * Math.PI * mode * distance) / TOKENS)),
      );
    }),
  );
}

const apply = (matrix: readonly Vector[], vector: Vector): number[] => matrix.map((row) => dot(row, vector));

/** (I + σ²K)⁻¹, which maps a noisy input to the mean of the clean one. */
export const shrinkageMatrix = (): number[][] => ringFilter(shrinkage);

/** Draws clean tokens with precision K, and their noisy copy. */
export function tokenSampler(): (random: Random) => Example {
  const inverseRoot = ringFilter((mode) => eigenvalue(mode) ** -0.5);
  return (random) => {
    const white = range(SIZE).map(() => random.normal());
    const clean = apply(inverseRoot, white);
    return { x: clean.map((value) => value + NOISE_SD * random.normal()), y: clean };
  };
}

/** guess·y + network(y). The guess is symmetric, so it may multiply the rows of a batch from the right. */
function corrected(guess: readonly Vector[], network: Model): Model {
  const matrix = Float32Array.from(guess.flat());
  return {
    parameters: network.parameters,
    forward: (tf, weights, x) =>
      tf.add(tf.matMul(x, tf.tensor(matrix, [SIZE, SIZE])), network.forward(tf, weights, x)),
  };
}

/** The least-squares ratio of a model's output to its input, within the signature's mode. */
async function observedShrinkage(model: TrainedModel, examples: readonly Example[]): Promise<number> {
  const projection = ringFilter((mode) =>
    Number(mode === SIGNATURE_MODE || mode === TOKENS - SIGNATURE_MODE),
  );
  const inputs = examples.map(({ x }) => x);
  const waves = inputs.flatMap((x) => apply(projection, x));
  return dot(waves, (await model.predict(inputs)).flat()) / dot(waves, waves);
}

export default defineTrack({
  name: 'quadratic_context_multitoken',
  description: 'Denoise coupled tokens from the exact quadratic shrinkage, against a plain residual MLP',
  model: 'mlp_tiny',
  domain: 'denoising',
  metric: 'test_mse',
  select_on: 'val_mse',
  grid: { lr: [0.001, 0.003, 0.009], epochs: 20 },
  systems: { baseline: {}, idea: {} },
  signature: [{ metric: 'observed_shrink', expect: 'predicted_shrink', tolerance: '10%' }],
  prediction:
    'The trained idea shrinks the second ring mode, whose eigenvalue is 6, by 1/(1 + 0.25·6) = 0.4.',
  limitations:
    'The tokens are exactly Gaussian and the idea is given the true K and noise level, so its first guess is ' +
    'already the best possible and its MLP has nothing to add. A well-trained baseline tends to the same ' +
    'shrinkage. This is one supervised denoising step, not a diffusion sampler, and a wrong K is not tested.',

  async run(shard) {
    const { lr, epochs } = readConfig(shard.config, { lr: 'positive', epochs: 'count' });
    const identity = range(SIZE).map((row) => range(SIZE).map((column) => Number(row === column)));
    const guess = bySystem(shard.system, { baseline: identity, idea: shrinkageMatrix() });
    const model = corrected(guess, mlp_tiny({ inputs: SIZE, outputs: SIZE }));
    const data = drawSplits(shard.seed, { train: 400, val: 200, test: 200 }, tokenSampler());

    const trained = await train(shard, { model, examples: data.train, lr, epochs });

    return {
      val_mse: await trained.mse(data.val),
      test_mse: await trained.mse(data.test),
      observed_shrink: await observedShrinkage(trained, data.test),
      predicted_shrink: shrinkage(SIGNATURE_MODE),
    };
  },
});
