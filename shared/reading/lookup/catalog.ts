// Decides which series a name means. Signed names, files and functions come first. The other printed forms, and names
// with a heading, a rank or a file before them, count only where none of those fits, so they change no reading.
import { couldMean } from '../../model/metrics.ts';
import type { Reading, Reduction } from '../../model/reading.ts';
import type { Filed } from '../files/copies.ts';
import type { FiledSeries } from '../files/filed-points.ts';
import { FITS, fitOf } from '../printed/aliases.ts';
import type { PrintedSeries } from '../printed/output.ts';
import type { Sample } from '../series/sample.ts';
import type { Entry } from '../series/table.ts';
import { endsIn } from '../series/wishes.ts';

export type Listed = Entry & Partial<Pick<Filed, 'place' | 'conflict'>>;

/** A series with the value that counts. */
export interface Found {
  entry: Listed;
  reduction: Reduction;
  sample: Sample;
}

export interface Reported {
  own: readonly Entry[];
  filed?: FiledSeries;
  printed?: PrintedSeries;
}

export class Catalog {
  readonly primary = new Map<string, Listed>();
  readonly printed: PrintedSeries | undefined;
  readonly #filed: FiledSeries | undefined;
  /** The longest key first. */
  readonly #rules: [key: string, reduction: Reduction][];

  constructor({ own, filed, printed }: Reported, { reduce, extract }: Reading) {
    this.printed = printed;
    this.#filed = filed;
    this.#rules = Object.entries(reduce).sort(([a], [b]) => b.length - a.length);
    const isChosen = (name = ''): boolean =>
      (printed !== undefined && Object.hasOwn(extract, name)) || own.some((entry) => entry.name === name);
    const inFiles = filed?.entries.filter(({ base }) => !isChosen(base)) ?? [];
    const filedNames = new Set(inFiles.map(({ base }) => base));
    const signed = printed?.signed.filter(({ name }) => !filedNames.has(name)) ?? [];
    for (const entry of [...signed, ...inFiles, ...own]) this.primary.set(entry.name, entry);
  }

  /** Every series that the run reported, each once. */
  entries(): Listed[] {
    const others = this.printed?.others.filter(({ name }) => !this.primary.has(name)) ?? [];
    return [...this.primary.values(), ...others];
  }

  /** The series that `wanted` may mean. Only if there is just one does it mean any. */
  meanings(wanted: string): Listed[] {
    const exact = this.primary.get(wanted);
    if (exact) return [exact];
    const { others = [], aliases = [] } = this.printed ?? {};
    const tiers: (() => Listed[] | undefined)[] = [
      () => [...this.primary.values()].filter(({ name }) => couldMean(wanted, name)),
      () => this.#filed?.labelled(wanted),
      () => others.filter(({ name }) => name === wanted),
      ...FITS.map((fit) => () => aliases.filter((alias) => fitOf(wanted, alias) === fit)),
      () => others.filter(({ name }) => endsIn(name, wanted)),
    ];
    for (const tier of tiers) {
      const found = tier();
      if (found?.length) return found;
    }
    return [];
  }

  /** A key of `reduce` that is a whole name means that name alone, with or without a heading. */
  reductionOf({ name, base }: Entry, wanted: string | undefined): Reduction {
    const isAskedAs = (key: string): boolean => key === wanted && !this.primary.has(key);
    const rule = this.#rules.find(
      ([key]) =>
        isAskedAs(key) || key === name || key === base || (!this.primary.has(key) && couldMean(key, name)),
    );
    return rule?.[1] ?? 'last';
  }

  /** A result file has the last word, but says nothing of a series' least or its mean. */
  reduce(entry: Listed, wanted?: string): Found {
    const reduction = this.reductionOf(entry, wanted);
    const { series } = (reduction === 'last' && entry.conflict?.result) || entry;
    return { entry, reduction, sample: series.reduce(reduction) };
  }
}
