// Forecast one step of the KPZ equation ∂h/∂t = ν∇²h + (λ/2)·|∇h|² on a periodic 8³ grid. Both systems train the
// same cell, which learns its linear part. The config sets its λ: 0 for the baseline, above 0 for the idea.
import {
  bySystem,
  defineTrack,
  drawSplits,
  type Example,
  type Model,
  type Random,
  readConfig,
  type Tensor,
  type Tf,
  type TrainedModel,
  train,
  type Vector,
} from './kit/index.ts';
import { at, mean, range, rootMeanSquare, slope, subtract } from './kit/training/vectors.ts';

const SIDE = 8;
const SITES = SIDE ** 3;
/** A field is a flat list. These are the distances in it between neighbours along each axis. */
const STRIDES = [1, SIDE, SIDE ** 2];
const DT = 0.025;
const NU = 0.5;
const LAMBDA = 2.4;

/** For each site, the one a step ahead of it and the one behind along each axis in turn, wrapping round. */
const AROUND = Int32Array.from(
  range(SITES).flatMap((site) =>
    STRIDES.flatMap((stride) => {
      const position = Math.floor(site / stride) % SIDE;
      return [1, SIDE - 1].map((steps) => site + (((position + steps) % SIDE) - position) * stride);
    }),
  ),
);

const neighbour = (field: Vector, entry: number): number => field[AROUND[entry] ?? 0] ?? NaN;

function laplacian(field: Vector, site: number): number {
  let total = -6 * (field[site] ?? NaN);
  for (let entry = 6 * site; entry < 6 * site + 6; entry += 2)
    total += neighbour(field, entry) + neighbour(field, entry + 1);
  return total;
}

/** |∇h|², by central differences. */
function squaredGradient(field: Vector, site: number): number {
  let total = 0;
  for (let entry = 6 * site; entry < 6 * site + 6; entry += 2)
    total += ((neighbour(field, entry) - neighbour(field, entry + 1)) / 2) ** 2;
  return total;
}

/** The true dynamics: one Euler step. */
export function kpzStep(field: Vector): number[] {
  const next = field.slice();
  for (let site = 0; site < SITES; site++)
    next[site] =
      (field[site] ?? NaN) + DT * (NU * laplacian(field, site) + (LAMBDA / 2) * squaredGradient(field, site));
  return next;
}

function smoothed(field: Vector): Vector {
  const next = field.slice();
  for (let site = 0; site < SITES; site++) next[site] = (field[site] ?? NaN) + laplacian(field, site) / 8;
  return next;
}

/** White noise, smoothed by two steps of diffusion and scaled to a random amplitude. */
function drawExample(random: Random): Example {
  const noise: number[] = [];
  while (noise.length < SITES) noise.push(random.normal());
  const shape = smoothed(smoothed(noise));
  const scale = random.uniform(0.3, 1) / rootMeanSquare(shape);
  const x = shape.map((h) => scale * h);
  return { x, y: kpzStep(x) };
}

/** Every site's neighbour ahead (1) or behind (−1), for a batch of fields, as one row. Slices are far quicker on wasm than a gather. */
function neighbours(tf: Tf, fields: Tensor, stride: number, direction: 1 | -1): Tensor {
  const lines = tf.reshape(fields, [-1, SIDE * stride]);
  const cut = direction === 1 ? stride : (SIDE - 1) * stride;
  return tf.reshape(tf.concat([tf.slice(lines, [0, cut]), tf.slice(lines, [0, 0], [-1, cut])], 1), [1, -1]);
}

/**
 * h + dt·(linear part + (lam/2)·|∇h|²). The linear part weighs h and its difference from each neighbour: at the
 * truth, by 0 and ν. Its bias lets the baseline learn the average growth, which it could not otherwise express.
 */
export function kpzCell(lam: number): Model<'stencil' | 'bias'> {
  return {
    parameters: {
      stencil: { shape: [1, 7], init: (random) => random.uniform(-0.1, 0.1) },
      bias: { shape: [1], init: () => 0 },
    },
    forward(tf, { stencil, bias }, x) {
      const h = tf.reshape(x, [1, -1]);
      const ahead = STRIDES.map((stride) => tf.sub(neighbours(tf, x, stride, 1), h));
      const behind = STRIDES.map((stride) => tf.sub(neighbours(tf, x, stride, -1), h));
      const linear = tf.add(tf.matMul(stencil, tf.concat([h, ...ahead, ...behind])), bias);
      const squares = ahead.map((next, axis) => tf.square(tf.mul(tf.sub(next, at(behind, axis)), 0.5)));
      const rate = tf.add(linear, tf.mul(tf.addN(squares), lam / 2));
      return tf.reshape(tf.add(h, tf.mul(rate, DT)), x.shape);
    },
  };
}

/** The slope, across fields, of the model's mean increment against the mean of |∇h|². */
async function growthSlope(model: TrainedModel, examples: readonly Example[]): Promise<number> {
  const fields = examples.map(({ x }) => x);
  const forecasts = await model.predict(fields);
  return slope(
    fields.map((field) => mean(field.map((_, site) => squaredGradient(field, site)))),
    fields.map((field, index) => mean(subtract(at(forecasts, index), field))),
  );
}

export default defineTrack({
  name: 'kpz_field_forecast',
  description: 'Forecast a growing surface with the KPZ term (λ/2)·|∇h|², against diffusion alone',
  model: 'kpz_cell_shared',
  domain: 'pde',
  metric: 'test_mse',
  select_on: 'val_mse',
  grid: { epochs: 15 },
  systems: {
    baseline: {
      configs: [
        { lr: 0.001, lam: 0 },
        { lr: 0.003, lam: 0 },
        { lr: 0.006, lam: 0 },
      ],
    },
    idea: {
      configs: [
        { lr: 0.001, lam: 1.2 },
        { lr: 0.003, lam: 1.8 },
        { lr: 0.006, lam: 2.4 },
      ],
    },
  },
  signature: [
    { metric: 'observed_slope', expect: 'predicted_slope', tolerance: '10%' },
    { metric: 'observed_slope', system: 'baseline', expect: 0, tolerance: 0.001 },
  ],
  prediction:
    'The mean increment rises with the mean of |∇h|² at a slope of dt·λ/2, which is 0 for the baseline.',
  limitations:
    'This is one deterministic step with no forcing, not a rollout. The idea has the true discretisation, its ' +
    'configs include the true λ, and λ is fixed rather than learned, so the signature holds almost by ' +
    'construction. Its configs raise λ and the learning rate together, so the sweep cannot tell them apart.',

  async run(shard) {
    const cell = bySystem(shard.system, { baseline: kpzCell, idea: kpzCell });
    const { lr, epochs, lam } = readConfig(shard.config, { lr: 'positive', epochs: 'count', lam: 'number' });
    const data = drawSplits(shard.seed, { train: 400, val: 120, test: 120 }, drawExample);

    const trained = await train(shard, { model: cell(lam), examples: data.train, lr, epochs });

    return {
      val_mse: await trained.mse(data.val),
      test_mse: await trained.mse(data.test),
      observed_slope: await growthSlope(trained, data.test),
      predicted_slope: (DT * lam) / 2,
    };
  },
});
