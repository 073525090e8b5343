// Series under the names that a heading, a rank or a running mean give to a printed name, such as `Val loss`.
import { couldMean } from '../../model/metrics.ts';
import type { Sample } from '../series/sample.ts';
import { type Entry, SeriesTable } from '../series/table.ts';
import type { Wishes } from '../series/wishes.ts';
import { labelKey, splitOf, splitOfWord, wordsOf } from '../series/words.ts';
import { agreed } from './line-reader.ts';
import { besideAt, resolutionAt } from './values.ts';

export interface Alias extends Entry {
  base: string;
  key: string;
  /** The name under which the study wants it, if it does. */
  wanted: string | undefined;
}

/** `Test` may stand for the heading `Test clean`, but not for a rank's or a mean's name. */
const isShortFor = (label: string, key: string): boolean =>
  splitOfWord(label) !== undefined &&
  key.split(' ').includes(label) &&
  !/\d|\b(?:mean|batch|summary|whole|stdout|stderr|ema|swa)\b/.test(key);

/** From the best. */
export const FITS = [4, 3, 2, 1];

/** 0 if `wanted` does not mean the alias, and otherwise the higher the more exactly it spells its name. */
export function fitOf(wanted: string, { key, base }: Pick<Alias, 'key' | 'base'>): number {
  const fits = [...wanted.matchAll(/ /g)].map(({ index }) => {
    const tail = wanted.slice(index + 1);
    const label = labelKey(wanted.slice(0, index));
    if (splitOf(tail) !== splitOf(base) || (label !== key && !isShortFor(label, key))) return 0;
    const [lowTail, lowBase] = [tail.toLowerCase(), base.toLowerCase()];
    if (!couldMean(lowTail, lowBase)) return 0;
    return label !== key ? 1 : tail === base ? 4 : lowTail === lowBase ? 3 : 2;
  });
  return Math.max(0, ...fits);
}

/** A mean over part of a pass is replaced, or `max` would pick that of a lucky first batch. */
function replaces(labels: string, { context: now }: Sample, { context: held }: Sample): boolean {
  if (now?.heading !== held?.heading) return false;
  if (/\bbar \d/.test(labels)) return (now?.bar?.done ?? 0) >= (held?.bar?.done ?? Infinity);
  return labels.endsWith('mean ') && (now?.batch?.done ?? 0) > (held?.batch?.done ?? Infinity);
}

const MOST_SPELLINGS = 2000;

export class AliasTable {
  readonly #wishes: Wishes;
  readonly #table: SeriesTable<Alias>;
  /** `Val loss` and `validation loss` are one alias. */
  readonly #bySpelling = new Map<string, Alias>();
  /** Each alias' latest value, which the rest of its line, or of its pass over the data, may still change. */
  readonly #held = new Map<Alias, Sample>();
  readonly #wishedWords: ReadonlySet<string>;

  constructor(wishes: Wishes) {
    this.#wishedWords = new Set(wishes.names.flatMap(wordsOf));
    this.#wishes = wishes;
    this.#table = new SeriesTable(wishes);
  }

  /** Returns the wanted names that the value was given, each with its number. `at` is its place in `line`. */
  add(base: string, sample: Sample, line: string, at: number): [name: string, value: number][] {
    const { context = {} } = sample;
    const { part, heading, beside, bar } = context;
    const versions: [labels: string, sample: Sample][] = [['', sample]];
    if (beside !== undefined && typeof sample.value === 'number') {
      const plain = { ...sample, context: { ...context, beside: undefined } };
      const resolution = resolutionAt(line, besideAt(line, at)?.at ?? at);
      versions.push(['batch ', plain], ['mean ', { ...plain, value: beside, resolution }]);
    }
    // Nearly every value could have these labels, so it gets them only where the study asks.
    const asked = [sample.origin, part ? '' : 'whole', bar ? `bar ${bar.total}` : ''].filter((label) =>
      this.#wishedWords.has(label.replace(/ .*/, '')),
    );
    for (const label of [heading, part, ...asked])
      if (label) for (const [labels, each] of [...versions]) versions.push([`${label} ${labels}`, each]);
    return this.#file(base, versions.slice(1));
  }

  /** `base` is the name in the lines of the batches that the value sums up. */
  addSummary(base: string, sample: Sample): [name: string, value: number][] {
    const heading = sample.context?.sumsUp;
    const context = { ...sample.context, heading };
    return this.#file(base, [[`${heading} summary `.trimStart(), { ...sample, context }]]);
  }

  #file(base: string, versions: [labels: string, sample: Sample][]): [name: string, value: number][] {
    return versions.flatMap(([labels, each]) => {
      const alias = this.#bySpelling.get(labels + base) ?? this.#start(labels, base, each);
      if (alias) this.#hold(alias, each, labels);
      return alias?.wanted !== undefined && typeof each.value === 'number'
        ? [[alias.wanted, each.value]]
        : [];
    });
  }

  #start(labels: string, base: string, { value }: Sample): Alias | undefined {
    const key = labelKey(labels);
    const isMeant = (wanted: string): boolean => fitOf(wanted, { key, base }) > 0;
    const name = labels + base;
    const wanted = this.#wishes.names.find(isMeant);
    if (value === 'text' || (wanted === undefined && this.#bySpelling.size >= MOST_SPELLINGS))
      return undefined;
    const make = (): Alias => {
      const series = this.#wishes.newSeries(name, isMeant);
      return { name, base, key, wanted, series, isHidden: true };
    };
    const alias = this.#table.entries.get(`${key} ${base}`) ?? this.#table.start(`${key} ${base}`, make);
    if (alias && this.#bySpelling.size < MOST_SPELLINGS) this.#bySpelling.set(name, alias);
    return alias;
  }

  #hold(alias: Alias, sample: Sample, labels: string): void {
    const held = this.#held.get(alias);
    if (held?.order === sample.order) {
      this.#held.set(alias, { ...sample, value: agreed(held.value, sample.value) });
      return;
    }
    if (held && !replaces(labels, sample, held)) alias.series.add(held);
    this.#held.set(alias, sample);
  }

  #release(): void {
    for (const [{ series }, sample] of this.#held) series.add(sample);
    this.#held.clear();
  }

  resume(): void {
    this.#release();
    this.#table.resume();
  }

  end(): Alias[] {
    this.#release();
    return [...this.#table.entries.values()];
  }
}
