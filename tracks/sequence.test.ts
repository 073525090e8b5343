import { expect, test } from 'vitest';
import { randomStream } from '#shared/util/random';
import { mean, range, rootMeanSquare } from './kit/training/vectors.ts';
import { periodogram, privateSpectrum, whiten } from './sequence.ts';

const random = randomStream(0, 'sequence');
const NO_NOISE = 1e9;
const cosine = (bin, amplitude) =>
  range(32).map((time) => amplitude * Math.cos((2 * Math.PI * bin * time) / 32));
const near = (values) => values.map((value) => expect.closeTo(value, 6));

test('whitening flattens a known spectrum', () => {
  // A circular moving average, whose spectrum is 0.3²·|1 + 0.6·e^(iω)|²: 16 times higher at 0 than at Nyquist.
  const windows = range(4000).map(() => {
    const white = range(32).map(() => random.normal());
    return white.map((value, time) => 0.3 * (value + 0.6 * white.at(time - 1)));
  });
  const known = range(17).map((bin) => 0.09 * (1.36 + 1.2 * Math.cos((2 * Math.PI * bin) / 32)));

  const estimate = privateSpectrum(windows, { alpha: NO_NOISE, smooth: 1 }, random);
  const whitened = windows.map((window) => periodogram(whiten(window, known)));

  for (const bin of range(17)) {
    expect(Math.abs(estimate[bin] / known[bin] - 1)).toBeLessThan(0.08);
    expect(Math.abs(mean(whitened.map((powers) => powers[bin])) - 1)).toBeLessThan(0.08);
  }
});

test('the filter scales a wave and keeps its phase', () => {
  const spectrum = range(17).map((bin) => (bin === 3 ? 4 : 1));
  expect(whiten(cosine(3, 1), spectrum)).toEqual(near(cosine(3, 0.5)));
});

test('a huge series is clipped to norm 8, and smoothing spreads it over five bins', () => {
  const spectrum = privateSpectrum([cosine(8, 1000)], { alpha: NO_NOISE, smooth: 5 }, random);
  expect(spectrum).toEqual(near(range(17).map((bin) => (Math.abs(bin - 8) <= 2 ? 8 / 5 : 0))));
});

test('the noise has a standard deviation of 8/alpha, and never makes the spectrum negative', () => {
  const spectra = range(2000).map(() => privateSpectrum([cosine(8, 1000)], { alpha: 8, smooth: 1 }, random));
  expect(rootMeanSquare(spectra.map((spectrum) => spectrum[8] - 8))).toBeCloseTo(1, 1);
  expect(Math.min(...spectra.map((spectrum) => spectrum[0]))).toBe(1);
});

test.each([4, 19])('smooth = %i is refused', (smooth) => {
  expect(() => privateSpectrum([], { alpha: 1, smooth }, random)).toThrow('must be an odd number up to 17');
});
