// A source that has a `mean_last`, seen through that mean, so that one lucky value decides nothing.
import type { Use } from '../lookup/measure.ts';
import type { Sample } from '../series/sample.ts';

/** So many digits of a sliding sum are not rounding errors. */
const DIGITS = 12;
/** A value so many times the sum leaves it imprecise. */
const HUGE = 100;

/** How many of its values a source averages. */
export const windowOf = ({ reduction }: Use): number =>
  typeof reduction === 'object' ? reduction.mean_last : 1;

export const meanName = (use: Use): string => `the mean of ${windowOf(use)} values of "${use.wanted}"`;

/** For each value, the mean of the window that it ends, with its place in the history. The first windows are not full. */
export function* runningMeans(
  use: Use,
): Iterable<{ sample: Sample<number>; index: number; isFull: boolean }> {
  const { values = [], steps = [], orders = [], seconds = [] } = use.entry.series.history ?? {};
  const window = windowOf(use);
  let sum = 0;
  let lastBroken = -Infinity;
  const finiteAt = (index: number): number => (Number.isFinite(values[index]) ? (values[index] ?? 0) : 0);
  for (const [index, own] of values.entries()) {
    if (!Number.isFinite(own)) lastBroken = index;
    sum += finiteAt(index) - finiteAt(index - window);
    // Summing afresh keeps a huge early value from blurring all later means.
    if (index % window === 0 || Math.abs(finiteAt(index - window)) > HUGE * Math.abs(sum)) {
      sum = 0;
      for (let back = 0; back < window; back++) sum += finiteAt(index - back);
    }
    const mean = index - lastBroken < window ? Number.NaN : sum / Math.min(window, index + 1);
    const sample = {
      value: Number(mean.toPrecision(DIGITS)),
      origin: use.sample.origin,
      order: orders[index] ?? 0,
      seconds: seconds[index] ?? 0,
      step: Number.isNaN(steps[index]) ? undefined : steps[index],
    };
    yield { sample, index, isFull: index + 1 >= window };
  }
}
