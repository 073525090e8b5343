// Series by name, within the limit on names.
import { limits } from '../../model/limits.ts';
import { copy } from './quote.ts';
import type { Series } from './series.ts';
import type { Rank, Wishes } from './wishes.ts';

/** A series under one of the names that a study may give. */
export interface Entry {
  name: string;
  series: Series;
  /** Left out of a run's metrics unless the study needs it. */
  isHidden?: boolean;
  /** The name as it was reported, where this one adds a heading, a rank or a file to it. */
  base?: string;
}

export class SeriesTable<Kept extends Entry = Entry> {
  readonly entries = new Map<string, Kept>();
  readonly #wishes: Wishes;
  /** Each rank has room of its own, so that other names cannot crowd out those that the study needs. */
  readonly #room: Record<Rank, number> = {
    0: Infinity,
    1: limits.metricsPerShard,
    2: limits.metricsPerShard,
  };

  constructor(wishes: Wishes) {
    this.#wishes = wishes;
  }

  /** Starts an entry, if there is room for it. */
  start(name: string, make: (name: string) => Kept): Kept | undefined {
    const rank = this.#wishes.rankOf(name);
    // A plain object cannot carry `__proto__` safely to the coordinator.
    if (this.#room[rank] === 0 || name === '__proto__' || name.length > limits.nameLength) return undefined;
    this.#room[rank]--;
    const entry = make(copy(name));
    this.entries.set(copy(name), entry);
    return entry;
  }

  /** Whether the name came, or may have when there was no room for it. */
  mayHave(name: string): boolean {
    return this.entries.has(name) || this.#room[this.#wishes.rankOf(name)] === 0;
  }

  resume(): void {
    for (const { series } of this.entries.values()) series.resume();
  }
}
