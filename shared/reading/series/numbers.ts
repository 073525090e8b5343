// The series of values that come as numbers: from one metrics file, or from a function.
import type { Metrics } from '../../model/metrics.ts';
import type { Context } from './sample.ts';
import { type Entry, SeriesTable } from './table.ts';
import type { Wishes } from './wishes.ts';

interface Point {
  values: Metrics;
  seconds: number;
  step?: number;
  fraction?: number;
}

const POSITION = /^(?:(?:mini)?batch|it|itr|iter|iteration|episode|update|round)(?:_idx|_id)?$/i;

const contextOf = (values: Metrics): Context => ({
  marks: Object.keys(values)
    .filter((name) => POSITION.test(name))
    .map((name) => values[name])
    .join(),
});

export class NumberTable extends SeriesTable {
  /** Of its points, and the last step that one had. */
  count = 0;
  step: number | undefined;
  /** When its first and its last point came. */
  firstSeconds = 0;
  lastSeconds = 0;
  readonly #origin: string;
  readonly #wishes: Wishes;
  readonly #alsoMeans: ((wanted: string, name: string) => boolean) | undefined;

  constructor(origin: string, wishes: Wishes, alsoMeans?: (wanted: string, name: string) => boolean) {
    super(wishes);
    this.#origin = origin;
    this.#wishes = wishes;
    this.#alsoMeans = alsoMeans;
  }

  /** Returns the values that are kept. Without `hasRoom`, only names that the study may want are started. */
  add({ values, seconds, step, fraction }: Point, hasRoom = true): [Entry, number][] {
    const [origin, order] = [this.#origin, ++this.count];
    this.step = step ?? this.step;
    if (order === 1) this.firstSeconds = seconds;
    this.lastSeconds = seconds;
    const kept: [Entry, number][] = [];
    for (const [name, value] of Object.entries(values)) {
      const entry = this.entries.get(name) ?? this.#start(name, hasRoom);
      if (!entry) continue;
      const context = origin && entry.series.rivals ? contextOf(values) : undefined;
      entry.series.add({ value, origin, order, seconds, step, fraction, hasOwnStep: true, context });
      kept.push([entry, value]);
    }
    return kept;
  }

  #start(name: string, hasRoom: boolean): Entry | undefined {
    if (!hasRoom && this.#wishes.rankOf(name) === 2) return undefined;
    const alsoMeans = (wanted: string): boolean => this.#alsoMeans?.(wanted, name) === true;
    return this.start(name, (own) => ({ name: own, series: this.#wishes.newSeries(own, alsoMeans) }));
  }
}
