import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fittingScale, linearScale, logScale, spreadApart, tickedAt } from './scale.ts';

const labels = ({ ticks }) => ticks.map(({ label }) => label).join(' ');

it.each([
  [[0.1, 0.35], '0.10 0.15 0.20 0.25 0.30 0.35'],
  [[1e-9, 4e-9], '1e-9 2e-9 3e-9 4e-9'],
  [[-3, 2], '−3 −2 −1 0 1 2'],
  [[0, 20_000], '0 5k 10k 15k 20k'],
  [[5, 5], '4.6 4.8 5.0 5.2 5.4'],
  [[0], '−1.0 −0.5 0 0.5 1.0'],
  [[0.002, 3], '0.01 0.1 1'],
  [[1e-12, 1e3], '1e-10 1e-5 1e0'],
])('ticks %j with round numbers', (values, expected) => {
  expect(labels(fittingScale(values))).toBe(expected);
});

it('gives any numbers a place, and ticks that can be told apart', () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(fc.array(number), fc.boolean(), (values, positive) => {
      const data = positive ? values.map(Math.abs) : values;
      const { at, ticks } = fittingScale(data);
      expect(data.every((value) => at(value) >= 0 && at(value) <= 1)).toBe(true);
      expect(ticks.length).toBeLessThanOrEqual(6);
      expect(new Set(ticks.map(({ label }) => label)).size).toBe(ticks.length);
      expect(labels({ ticks })).not.toMatch(/NaN|Infinity/);
    }),
    { numRuns: 1000 },
  );
});

it('ticks steps at whole numbers, and a small sweep at its own values', () => {
  expect(labels(linearScale([1, 2], { whole: true }))).toBe('1 2');
  const [few, crowded] = [
    [0.004, 0.016, 0.064],
    [0.001, 0.0011, 0.1],
  ];
  expect(labels(tickedAt(logScale(few), few))).toBe('0.004 0.016 0.064');
  expect(labels(tickedAt(logScale(crowded), crowded))).toBe('0.001 0.003 0.01 0.03 0.1');
});

it('parts labels that would overlap, within the chart and in their order', () => {
  expect(spreadApart([99, 20, 98], 10, 0, 100)).toEqual([100, 20, 90]);
});
