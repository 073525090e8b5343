// Which names a study asks for, and so what each series has to keep. Which of them a name means is known only at
// the end, so every series is ready for any that might mean it.
import { distance } from 'fastest-levenshtein';
import { couldMean } from '../../model/metrics.ts';
import type { Derivation, Reading } from '../../model/reading.ts';
import { Series } from './series.ts';

/** So many values of a wanted metric are kept in any case, to know one that comes back. */
const LEAST_WINDOW = 256;

export const sourcesOf = (derivation: Derivation): string[] =>
  derivation.kind === 'atBest' ? [derivation.of, derivation.by] : [derivation.of];

/** Whether `tail` is the last words of `name`, or its last parts as a path. */
export const endsIn = (name: string, tail: string): boolean =>
  couldMean(tail, name) || name.endsWith(`/${tail}`);

const lastWord = (name: string): string => name.toLowerCase().replace(/^.*[ _/]/, '');

/** 0 for a name that the study spells out, 1 for one that it may mean, and 2 for any other. */
export type Rank = 0 | 1 | 2;

export class Wishes {
  readonly reading: Reading;
  readonly derive: ReadonlyMap<string, Derivation>;
  /** The needed metrics that are not derived, and the sources of all that are. */
  readonly names: readonly string[];

  constructor(reading: Reading, needs: readonly string[]) {
    this.reading = reading;
    this.derive = new Map(Object.entries(reading.derive ?? {}));
    const sources = [...this.derive.values()].flatMap(sourcesOf);
    this.names = [...new Set([...needs.filter((need) => !this.derive.has(need)), ...sources])];
  }

  rankOf(name: string): Rank {
    const { extract, reduce } = this.reading;
    if (this.names.includes(name) || Object.hasOwn(extract, name) || Object.hasOwn(reduce, name)) return 0;
    return this.names.some((wanted) => endsIn(name, wanted) || endsIn(wanted, name)) ? 1 : 2;
  }

  /** Whether a heading before this name could make it a wanted one, or a near miss worth suggesting. */
  isNear(name: string): boolean {
    const own = lastWord(name);
    return this.names.some((wanted) => distance(lastWord(wanted), own) <= (own.length > 3 ? 1 : 0));
  }

  /** `alsoMeans` is for a series that has further names. */
  newSeries(name: string, alsoMeans?: (wanted: string) => boolean): Series {
    const isMeant = (wanted: string): boolean => endsIn(name, wanted) || alsoMeans?.(wanted) === true;
    const isWanted = this.names.some(isMeant);
    const derivations = [...this.derive.values()].filter((each) => sourcesOf(each).some(isMeant));
    const windows = Object.entries(this.reading.reduce).map(([key, reduction]) =>
      typeof reduction === 'object' && isMeant(key) ? reduction.mean_last : 0,
    );
    // The best step is known only at the end, and a file may tell it long after another gave the value there.
    // A running mean may likewise span files.
    const keepsAll = derivations.some(
      ({ kind }) => kind === 'atBest' || windows.some((window) => window > 1),
    );
    return new Series({
      window: keepsAll ? Infinity : Math.max(isWanted ? LEAST_WINDOW : 0, ...windows),
      questions: derivations.filter((each) => each.kind !== 'atBest'),
      isWanted,
    });
  }
}
