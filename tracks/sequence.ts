// Forecast the next value of a series with a transformer. The idea first whitens each window, with a spectrum
// estimated from clipped and noised statistics of the training series. No formal privacy guarantee is claimed.
import FFT from 'fft.js';
import {
  bySystem,
  defineTrack,
  drawSplits,
  type Example,
  type Random,
  randomStream,
  readConfig,
  type TrainedModel,
  train,
  transformer_tiny,
  type Vector,
} from './kit/index.ts';
import { drawSeries } from './kit/stock/series.ts';
import { at, centred, dot, mean, range, rootMeanSquare, subtract } from './kit/training/vectors.ts';

const WINDOW = 32;
/** With it, a series' variance is near 1. */
const NOISE_SD = 0.5;
/** The frequencies from 0 to Nyquist. The others mirror them. */
const BINS = WINDOW / 2 + 1;
/** The largest norm that one series' periodogram may have: about that of a series of variance 1. */
const CLIP = 8;
const LEVEL_SHIFT = 0.5;

const fft = new FFT(WINDOW);

/** The Fourier transform, with real and imaginary parts interleaved. */
function fourier(window: Vector): number[] {
  const transformed: number[] = fft.createComplexArray();
  fft.transform(transformed, fft.toComplexArray(window, undefined));
  return transformed;
}

/** The bin of any whole frequency: a real series' spectrum is even and periodic. */
const binOf = (frequency: number): number => Math.abs(frequency - WINDOW * Math.round(frequency / WINDOW));

/** The power in each bin, scaled so that white noise of variance 1 has 1 everywhere. */
export function periodogram(window: Vector): number[] {
  const parts = fourier(window);
  return range(BINS).map((bin) => (at(parts, 2 * bin) ** 2 + at(parts, 2 * bin + 1) ** 2) / WINDOW);
}

interface Privacy {
  /** Each series adds noise with a standard deviation of CLIP / alpha, so a smaller alpha hides more. */
  alpha: number;
  /** The odd number of bins in the moving average. */
  smooth: number;
}

/** The mean spectrum, from what each series is willing to release. */
export function privateSpectrum(windows: readonly Vector[], privacy: Privacy, random: Random): number[] {
  const { alpha, smooth } = privacy;
  if (smooth % 2 === 0 || smooth > BINS) {
    throw new Error(`Config key "smooth" must be an odd number up to ${BINS}, but it is ${smooth}.`);
  }
  const noiseSd = CLIP / alpha;
  const released = windows.map((window) => {
    const powers = periodogram(window);
    const scale = Math.min(1, CLIP / Math.hypot(...powers));
    return powers.map((power) => scale * power + noiseSd * random.normal());
  });
  const average = range(BINS).map((bin) => mean(released.map((powers) => at(powers, bin))));
  // Noise can push an estimate to zero or below. Power under its standard error cannot be told from that.
  const floor = noiseSd / Math.sqrt(windows.length * smooth);
  return range(BINS).map((bin) => {
    const neighbours = range(smooth).map((offset) => at(average, binOf(bin + offset - (smooth - 1) / 2)));
    return Math.max(floor, mean(neighbours));
  });
}

/** Filters a window by the inverse square root of a spectrum. */
export function whiten(window: Vector, spectrum: Vector): number[] {
  const scaled = fourier(window).map((part, index) => part / Math.sqrt(at(spectrum, binOf(index >> 1))));
  const filtered: number[] = fft.createComplexArray();
  fft.inverseTransform(filtered, scaled);
  return fft.fromComplexArray(filtered, undefined);
}

/** The correlation between neighbouring values, pooled over windows. */
function lagOneCorrelation(windows: readonly Vector[]): number {
  const earlier = centred(windows.flatMap((window) => window.slice(0, -1)));
  const later = centred(windows.flatMap((window) => window.slice(1)));
  return dot(earlier, later) / Math.sqrt(dot(earlier, earlier) * dot(later, later));
}

type FrontEnd = (window: Vector) => Vector;

/** How far the forecast moves, per unit of a constant added to the raw window. */
async function shiftSensitivity(model: TrainedModel, frontEnd: FrontEnd, windows: Vector[]): Promise<number> {
  const shifted = windows.map((window) => window.map((value) => value + LEVEL_SHIFT));
  const before = await model.predict(windows.map(frontEnd));
  const after = await model.predict(shifted.map(frontEnd));
  return rootMeanSquare(subtract(after.flat(), before.flat())) / LEVEL_SHIFT;
}

export default defineTrack({
  name: 'sequence',
  description: 'Whiten the inputs of a forecasting transformer with a private spectrum, against raw inputs',
  model: 'transformer_tiny',
  domain: 'sequence',
  metric: 'test_mse',
  select_on: 'val_mse',
  grid: { lr: [0.0015, 0.003, 0.006], epochs: 8 },
  systems: { baseline: {}, idea: { grid: { alpha: 1, smooth: 5 } } },
  signature: [
    { metric: 'input_lag1_corr', expect: 'lower' },
    { metric: 'pred_shift_sensitivity', expect: 'lower' },
  ],
  prediction: 'Whitened inputs have a lower lag-1 correlation, and a shift in level moves the forecast less.',
  limitations:
    'The series are synthetic and stationary. The filter is circular, so it mixes the start of a window into ' +
    'its end, and the target is not whitened. The clipping and noise carry no formal privacy guarantee, the ' +
    'model still trains on every series, and alpha and smooth are not tuned.',

  async run(shard) {
    const data = drawSplits(shard.seed, { train: 400, val: 200, test: 200 }, (random) =>
      drawSeries(random, WINDOW, NOISE_SD),
    );
    const budget = { lr: 'positive', epochs: 'count' } as const;
    const { lr, epochs, frontEnd } = bySystem(shard.system, {
      baseline: () => ({ ...readConfig(shard.config, budget), frontEnd: (window: Vector) => window }),
      idea: () => {
        const config = readConfig(shard.config, { ...budget, alpha: 'positive', smooth: 'count' });
        const windows = data.train.map(({ x }) => x);
        const spectrum = privateSpectrum(windows, config, randomStream(shard.seed, 'privacy'));
        return { ...config, frontEnd: (window: Vector) => whiten(window, spectrum) };
      },
    })();
    const prepared = (examples: Example[]): Example[] => examples.map(({ x, y }) => ({ x: frontEnd(x), y }));

    const model = transformer_tiny({ tokens: WINDOW, features: 1, outputs: 1 });
    const trained = await train(shard, { model, examples: prepared(data.train), lr, epochs });

    const testWindows = data.test.map(({ x }) => x);
    return {
      val_mse: await trained.mse(prepared(data.val)),
      test_mse: await trained.mse(prepared(data.test)),
      input_lag1_corr: lagOneCorrelation(testWindows.map(frontEnd)),
      pred_shift_sensitivity: await shiftSensitivity(trained, frontEnd, testWindows),
    };
  },
});
