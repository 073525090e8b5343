// Predict a Bloch factor u(q)(x), which obeys u(q + 2πm)(x) = e^(−2πimx)·u(q)(x).
// The baseline must learn that identity from raw q. The idea builds it in.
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
import { at, range, rootMeanSquare, subtract } from './kit/training/vectors.ts';

const POINTS = 16;
const GRID = range(POINTS).map((point) => point / POINTS);
/** The phase that one zone adds to each output, real and imaginary alike. */
const ANGLES = Float32Array.from([...GRID, ...GRID], (x) => -2 * Math.PI * x);
/** Sources further than this many cells away add less than float32 resolves. */
const REACH = 10;
/** Models are given k = q/π, so a Brillouin zone is 2 wide and the five zones are |k| < 5. */
const ZONE = 2;
const K_LIMIT = 5;

/**
 * The periodic factor of the solution ψ = e^(iqx)·u(x) of −a·ψ″ + b·ψ = Σₙ e^(iqn)·δ(x − n), on the grid: real
 * parts, then imaginary parts. It sums the Green's function over the sources and knows nothing of zones.
 */
export function blochFactor(a: number, b: number, q: number): number[] {
  const green = (distance: number): number =>
    Math.exp(-Math.sqrt(b / a) * Math.abs(distance)) / (2 * Math.sqrt(a * b));
  const factor = new Array<number>(2 * POINTS);
  GRID.forEach((x, point) => {
    let real = 0;
    let imaginary = 0;
    for (let source = -REACH; source <= REACH; source++) {
      const size = green(x - source);
      real += size * Math.cos(q * (x - source));
      imaginary -= size * Math.sin(q * (x - source));
    }
    factor[point] = real;
    factor[POINTS + point] = imaginary;
  });
  return factor;
}

function drawExample(random: Random): Example {
  const stiffness = random.uniform(-1, 1);
  const absorption = random.uniform(-1, 1);
  const k = random.uniform(-K_LIMIT, K_LIMIT);
  return {
    x: [stiffness, absorption, k],
    y: blochFactor(0.2 + 0.1 * stiffness, 2 + absorption, Math.PI * k),
  };
}

/** The idea: ask the network only about the first zone, and carry its answer to zone m by the exact phase. */
export function gaugeCovariant(network: Model): Model {
  return {
    parameters: network.parameters,
    forward(tf, weights, x) {
      const m = tf.round(tf.div(tf.slice(x, [0, 2], [-1, 1]), ZONE));
      const u = network.forward(tf, weights, tf.sub(x, tf.mul(m, [0, 0, ZONE])));
      // e^(iθ)·u = cos θ·u + sin θ·iu
      const iu = tf.concat([tf.neg(tf.slice(u, [0, POINTS])), tf.slice(u, [0, 0], [-1, POINTS])], 1);
      const angle = tf.mul(m, ANGLES);
      return tf.add(tf.mul(tf.cos(angle), u), tf.mul(tf.sin(angle), iu));
    },
  };
}

/** e^(−2πix)·u: what the identity says the factor is, one zone further on. */
export function nextZone(u: Vector): number[] {
  const points = GRID.map((x, point) => {
    const [cos, sin] = [Math.cos(-2 * Math.PI * x), Math.sin(-2 * Math.PI * x)];
    const [real, imaginary] = [at(u, point), at(u, POINTS + point)];
    return { real: real * cos - imaginary * sin, imaginary: real * sin + imaginary * cos };
  });
  return [...points.map(({ real }) => real), ...points.map(({ imaginary }) => imaginary)];
}

/** How far a model breaks the identity at m = 1. Both q stay within the five zones: nothing is extrapolated. */
async function gaugeError(model: TrainedModel, examples: readonly Example[]) {
  const inputs = examples.map(({ x }) => x).filter((x) => at(x, 2) + ZONE < K_LIMIT);
  const expected = (await model.predict(inputs)).flatMap(nextZone);
  const observed = (await model.predict(inputs.map((x) => x.with(2, at(x, 2) + ZONE)))).flat();
  const error = rootMeanSquare(subtract(observed, expected));
  return { gauge_rmse: error, gauge_relative_rmse: error / rootMeanSquare(expected) };
}

export default defineTrack({
  name: 'bloch_gauge_pde',
  description: 'Fold q into the first Brillouin zone and apply the exact phase, against an MLP on raw q',
  model: 'mlp_tiny',
  domain: 'pde',
  metric: 'test_mse',
  select_on: 'val_mse',
  grid: { lr: [0.001, 0.003, 0.006], epochs: 25 },
  systems: { baseline: {}, idea: {} },
  signature: [
    { metric: 'gauge_rmse', expect: 'lower', by: '90%' },
    { metric: 'gauge_relative_rmse', expect: 'lower', by: '90%' },
  ],
  prediction: 'The trained idea breaks the Bloch identity at m = 1 far less than the trained baseline does.',
  limitations:
    'The equation is one-dimensional with constant coefficients, and the idea is handed its exact symmetry, ' +
    'so the signature holds by construction. Band structures, real materials, larger models and a baseline ' +
    'trained with a covariance loss or augmentation are not tested.',

  async run(shard) {
    const { lr, epochs } = readConfig(shard.config, { lr: 'positive', epochs: 'count' });
    const network = mlp_tiny({ inputs: 3, outputs: 2 * POINTS });
    const model = bySystem(shard.system, { baseline: network, idea: gaugeCovariant(network) });
    const data = drawSplits(shard.seed, { train: 400, val: 200, test: 200 }, drawExample);

    const trained = await train(shard, { model, examples: data.train, lr, epochs });

    return {
      val_mse: await trained.mse(data.val),
      test_mse: await trained.mse(data.test),
      ...(await gaugeError(trained, data.test)),
    };
  },
});
