// The loss is an expectation over Gaussian noise, which each minibatch estimates from one draw per example.
// The baseline's draws are independent. The idea's are shifted Sobol points, which cover the Gaussian evenly.
import { normalQuantile } from '#shared/stats/distributions';
import {
  bySystem,
  defineTrack,
  drawSplits,
  type Example,
  mlp_tiny,
  type Random,
  randomStream,
  readConfig,
  type TrainedModel,
  train,
  type Vector,
} from './kit/index.ts';
import { at, centred, dot, range, sum } from './kit/training/vectors.ts';

const INPUTS = 4;
const SIGNATURE_BATCH = 32;
const REPETITIONS = 32;

const truth = (x: Vector): number =>
  Math.sin(2 * at(x, 0)) + 0.5 * at(x, 1) * at(x, 2) + 0.3 * Math.cos(Math.PI * at(x, 3));

const noiseScale = (x: Vector): number => 0.5 + 0.1 * at(x, 0);

function drawExample(random: Random): Example {
  const x = range(INPUTS).map(() => random.uniform(-1, 1));
  return { x, y: [truth(x)] };
}

/** A point of the one-dimensional Sobol sequence: the Gray code of its index, mirrored about the binary point. */
export function sobol(index: number): number {
  let point = 0;
  for (let bits = index ^ (index >>> 1), place = 0.5; bits > 0; bits >>>= 1, place /= 2) {
    if (bits & 1) point += place;
  }
  return point;
}

type Sampler = (random: Random, count: number) => number[];

const independentNormals: Sampler = (random, count) => range(count).map(() => random.normal());

/** The idea. One shared offset leaves each draw exactly Gaussian, so the estimate of the loss has no bias. */
export const sobolNormals: Sampler = (random, count) => {
  const offset = random.uniform();
  return range(count).map((index) => normalQuantile((sobol(index) + offset) % 1));
};

/** Turns the targets f(x) into f(x) + a(x)·z. */
function withNoise(batch: readonly Example[], sampler: Sampler, random: Random): Example[] {
  const z = sampler(random, batch.length);
  return batch.map(({ x, y }, index) => ({ x, y: [at(y, 0) + noiseScale(x) * at(z, index)] }));
}

/** The variance of the gradient over fresh noise on one fixed batch, summed over the weights. */
async function gradientVariance(model: TrainedModel, noisyBatch: () => Example[]): Promise<number> {
  const gradients: number[][] = [];
  while (gradients.length < REPETITIONS) gradients.push(await model.gradient(noisyBatch()));
  const variances = at(gradients, 0).map((_, weight) => {
    const spread = centred(gradients.map((gradient) => at(gradient, weight)));
    return dot(spread, spread) / (REPETITIONS - 1);
  });
  return sum(variances);
}

export default defineTrack({
  name: 'stochastic_expectation',
  description: 'Draw the noise of each minibatch from shifted Sobol points, against independent draws',
  model: 'mlp_tiny',
  domain: 'stochastic_expectation',
  metric: 'test_mse',
  select_on: 'val_mse',
  grid: { lr: [0.0015, 0.003, 0.006], epochs: 18 },
  systems: { baseline: {}, idea: {} },
  signature: [{ metric: 'grad_variance', expect: 'lower' }],
  prediction: 'On a fixed batch of 32, the gradient of the trained model varies less under Sobol noise.',
  limitations:
    'The noise is one-dimensional and each example gets one draw, so Sobol points cancel only the part of the ' +
    'gradient noise that a batch shares. Higher dimensions, Owen scrambling, larger models and generative ' +
    'losses are not tested.',

  async run(shard) {
    const { lr, epochs } = readConfig(shard.config, { lr: 'positive', epochs: 'count' });
    const sampler = bySystem(shard.system, { baseline: independentNormals, idea: sobolNormals });
    const data = drawSplits(shard.seed, { train: 400, val: 200, test: 200 }, drawExample);

    const noise = randomStream(shard.seed, 'noise');
    const trained = await train(shard, {
      model: mlp_tiny({ inputs: INPUTS, outputs: 1 }),
      examples: data.train,
      lr,
      epochs,
      augment: (batch) => withNoise(batch, sampler, noise),
    });

    const probe = data.train.slice(0, SIGNATURE_BATCH);
    const probeNoise = randomStream(shard.seed, 'signature');
    return {
      val_mse: await trained.mse(data.val),
      test_mse: await trained.mse(data.test),
      grad_variance: await gradientVariance(trained, () => withNoise(probe, sampler, probeNoise)),
    };
  },
});
