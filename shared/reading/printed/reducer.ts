// Applies a study's `reduce` to the values that a run reports.
import { couldMean, type Metrics } from '../../model/metrics.ts';
import type { Reading } from '../../model/reading.ts';
import { type Sample, Series } from './series.ts';

type Reduce = Reading['reduce'];

/** Which key applies to a name is known only at the end, so its series is ready for any that might. */
export function newSeries(reduce: Reduce, name: string): Series {
  const windows = Object.entries(reduce).map(([key, reduction]) =>
    typeof reduction === 'object' && couldMean(key, name) ? reduction.mean_last : 0,
  );
  return new Series(Math.max(0, ...windows));
}

/** A key that is a whole name means that name alone. Of several keys for one name, the longest wins. */
export function reduceAll(reduce: Reduce, all: ReadonlyMap<string, Series>): Map<string, Sample> {
  const rules = Object.entries(reduce).sort(([a], [b]) => b.length - a.length);
  return new Map(
    [...all].map(([name, series]) => {
      const rule = rules.find(([key]) => (all.has(key) ? key === name : couldMean(key, name)));
      return [name, series.reduce(rule?.[1] ?? 'last')];
    }),
  );
}

export const numbersOf = (samples: Iterable<[string, Sample]>): Metrics =>
  Object.fromEntries(
    [...samples].flatMap(([name, { value }]) => (typeof value === 'number' ? [[name, value]] : [])),
  );

/** For values that arrive as numbers, such as a generator's yields. */
export class MetricReducer {
  readonly #reduce: Reduce;
  readonly #series = new Map<string, Series>();

  constructor(reduce: Reading['reduce']) {
    this.#reduce = reduce;
  }

  add(metrics: Metrics): void {
    for (const [name, value] of Object.entries(metrics)) {
      const series = this.#series.get(name) ?? newSeries(this.#reduce, name);
      this.#series.set(name, series);
      series.add(value, '');
    }
  }

  metrics(): Metrics {
    return numbersOf(reduceAll(this.#reduce, this.#series));
  }
}
