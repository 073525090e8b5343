// The series that the stock task `sequence` and the track of that name forecast.
import type { Random } from '#shared/util/random';
import type { Example } from '../training/data.ts';
import { range } from '../training/vectors.ts';

const AR_COEFFICIENT = 0.6;

/** Two sinusoids of random period, phase and amplitude, plus stationary AR(1) noise. */
export function drawSeries(random: Random, window: number, noiseSd: number): Example {
  const waves = [random.uniform(12, 32), random.uniform(5, 12)].map((period) => ({
    rate: (2 * Math.PI) / period,
    phase: random.uniform(0, 2 * Math.PI),
    amplitude: random.uniform(0.5, 1.2),
  }));
  let noise = noiseSd * random.normal();
  const series = range(window + 1).map((time) => {
    noise = AR_COEFFICIENT * noise + noiseSd * Math.sqrt(1 - AR_COEFFICIENT ** 2) * random.normal();
    return waves.reduce(
      (value, wave) => value + wave.amplitude * Math.sin(wave.rate * time + wave.phase),
      noise,
    );
  });
  return { x: series.slice(0, window), y: series.slice(window) };
}
