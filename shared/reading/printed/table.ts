// The series of one stream, by name, within the limit on names.

import { limits } from '../../model/limits.ts';
import { couldMean } from '../../model/metrics.ts';
import type { Reading } from '../../model/reading.ts';
import { newSeries } from './reducer.ts';
import type { Series } from './series.ts';
import type { Pair } from './values.ts';

const QUOTE_LENGTH = 300;

/** A slice keeps its whole line in memory, and joining makes a copy that does not. */
const copy = (slice: string): string => ` ${slice}`.slice(1);

/** The line, or as much as fits of the part round `at`. */
function quote(line: string, at: number): string {
  if (line.length <= QUOTE_LENGTH) return line.trimStart();
  const start = Math.max(0, Math.min(at - QUOTE_LENGTH / 2, line.length - QUOTE_LENGTH));
  const end = start + QUOTE_LENGTH;
  const part = line.slice(start > 0 ? start + 1 : 0, end < line.length ? end - 1 : end);
  return copy(`${start > 0 ? '…' : ''}${part}${end < line.length ? '…' : ''}`);
}

/** 0 for a name that the study spells out, 1 for one that it could mean by a tail, and 2 for any other. */
export type Rank = 0 | 1 | 2;

export function ranking(reading: Reading, needs: readonly string[]): (name: string) => Rank {
  const spelled = new Set([...needs, ...Object.keys(reading.extract), ...Object.keys(reading.reduce)]);
  return (name) => {
    if (spelled.has(name)) return 0;
    return needs.some((need) => couldMean(need, name)) ? 1 : 2;
  };
}

export class SeriesTable {
  readonly series = new Map<string, Series>();
  readonly #reduce: Reading['reduce'];
  readonly #rankOf: (name: string) => Rank;
  /** Each rank has room of its own, so that other names cannot crowd out those that the study needs. */
  readonly #room: Record<Rank, number> = {
    0: Infinity,
    1: limits.metricsPerShard,
    2: limits.metricsPerShard,
  };

  constructor(reduce: Reading['reduce'], rankOf: (name: string) => Rank) {
    this.#reduce = reduce;
    this.#rankOf = rankOf;
  }

  /** Returns whether the name is kept. Text starts no series, but it does end one. */
  add({ name, value, at }: Pair, line: string): boolean {
    const series = this.series.get(name) ?? (value === 'text' ? undefined : this.#start(name));
    series?.add(value, quote(line, at));
    return series !== undefined;
  }

  /** Whether this stream printed a name, or may have when there was no room for it. */
  mayHavePrinted(name: string): boolean {
    return this.series.has(name) || this.#room[this.#rankOf(name)] === 0;
  }

  #start(name: string): Series | undefined {
    const rank = this.#rankOf(name);
    // A plain object cannot carry `__proto__` safely to the coordinator.
    if (this.#room[rank] === 0 || name === '__proto__') return undefined;
    this.#room[rank]--;
    const series = newSeries(this.#reduce, name);
    this.series.set(copy(name), series);
    return series;
  }
}
