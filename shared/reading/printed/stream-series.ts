// Files the values of one stream under their names.
import { goalOfName } from '../../model/goal.ts';
import type { Metrics } from '../../model/metrics.ts';
import { quote } from '../series/quote.ts';
import type { Context, Sample } from '../series/sample.ts';
import { type Entry, SeriesTable } from '../series/table.ts';
import type { Wishes } from '../series/wishes.ts';
import { roleOf, wordsOf } from '../series/words.ts';
import { AliasTable } from './aliases.ts';
import { contextOf } from './context.ts';
import { agreed } from './line-reader.ts';
import { Passes } from './passes.ts';
import type { Section } from './section.ts';
import { isCounter } from './steps.ts';
import { type Pair, resolutionAt } from './values.ts';

export interface Printed extends Entry {
  /** Whether its lines are searched for headings and ranks, which is too slow to do for every name. */
  isWatched: boolean;
  isCounter: boolean;
  form: Pair['form'];
}

/** Where a value was printed, and what is known of it already. */
export interface Source {
  line: string;
  place: Omit<Sample, 'value'>;
  hasFineStep: boolean;
  known?: Context;
}

/** In one line or table. Finding a context costs far more than reading a value. */
const MOST_CONTEXTS = 500;

const OWNER = /^.*[\p{L}\d]['’](?=\p{L})/u;

/** The `valid_1'` of `valid_1's auc`. A name in quotation marks has no shorter form. */
function ownerIn({ name, at, form }: Pair, line: string): string | undefined {
  const owner = form ? undefined : OWNER.exec(name)?.[0];
  return owner && !/["']\s*[:=]\s*$/.test(line.slice(Math.max(0, at - 40), at)) ? owner : undefined;
}

/** Prose is full of numbers, so an unsigned one is listed only under a name that sounds like a metric's. */
const isProse = (name: string): boolean => wordsOf(name).length > 3 || !goalOfName(name);

export class StreamSeries {
  /** Values after a sign, and extracted ones. */
  readonly signed: SeriesTable<Printed>;
  /** Values in the other forms, which count only where no signed name fits. */
  readonly others: SeriesTable<Printed>;
  readonly aliases: AliasTable;
  readonly #wishes: Wishes;
  readonly #section: Section;
  readonly #passes = new Passes();
  /** The values of one line or table, until it is known whether a name comes twice. */
  #batch = new Map<Printed, Sample>();
  #points: Metrics = {};
  #contexts = 0;

  constructor(wishes: Wishes, section: Section) {
    this.#wishes = wishes;
    this.#section = section;
    this.signed = new SeriesTable(wishes);
    this.others = new SeriesTable(wishes);
    this.aliases = new AliasTable(wishes);
  }

  add(pair: Pair, source: Source): void {
    const isSigned = !pair.form || pair.form === 'extracted';
    const owner = ownerIn(pair, source.line);
    const isHidden = pair.form === 'unsigned' && !this.others.entries.has(pair.name) && isProse(pair.name);
    this.#file(isSigned && !owner ? this.signed : this.others, pair, source, isHidden);
    if (!owner) return;
    // Studies may know `valid_1's auc` as `s auc` or `auc`, and must go on reading the same values.
    const cut = { ...pair, name: pair.name.slice(owner.length) };
    this.#file(this.signed, cut, { ...source, known: { ...source.known, heading: owner } }, true);
  }

  /** Under a further name, which is listed only if the study needs it. */
  addHidden(pair: Pair, source: Source): void {
    this.#file(this.others, pair, source, true);
  }

  /** Ends a line or a table, and returns its points for the curves. */
  finish(): Metrics {
    const points = this.#points;
    for (const [{ name, series, isHidden, isCounter, form }, sample] of this.#batch) {
      series.add(sample);
      const isShadowed = form !== undefined && form !== 'extracted' && this.signed.entries.has(name);
      const isDrawn = !isCounter && !isShadowed && (!isHidden || series.rivals);
      if (isDrawn && typeof sample.value === 'number') points[name] = sample.value;
    }
    this.#batch = new Map();
    this.#points = {};
    this.#contexts = 0;
    return points;
  }

  resume(): void {
    for (const table of [this.signed, this.others, this.aliases]) table.resume();
  }

  #file(table: SeriesTable<Printed>, pair: Pair, source: Source, isHidden: boolean): void {
    const { name, value, at } = pair;
    // Text starts no series, but it does end one.
    const entry =
      table.entries.get(name) ?? (value === 'text' ? undefined : this.#start(table, pair, isHidden));
    if (!entry) return;
    if (table === this.signed) entry.isHidden &&= isHidden;
    const { origin, order, seconds, step, fraction, hasOwnStep } = source.place;
    const line = quote(source.line, at);
    const sample: Sample = { value, origin, order, seconds, step, fraction, hasOwnStep, line };
    if (entry.isWatched && this.#contexts++ < MOST_CONTEXTS) this.#describe(sample, pair, source);
    const earlier = this.#batch.get(entry);
    this.#batch.set(entry, earlier ? { ...earlier, value: agreed(earlier.value, value) } : sample);
  }

  #start(table: SeriesTable<Printed>, pair: Pair, isHidden: boolean): Printed | undefined {
    return table.start(pair.name, (name) => ({
      name,
      series: this.#wishes.newSeries(name),
      isHidden,
      isWatched: this.#wishes.isNear(name) || roleOf(name) === 'loss',
      isCounter: isCounter(name),
      form: pair.form,
    }));
  }

  /** Gives the sample its context and resolution, and files it under the names that follow from those. */
  #describe(sample: Sample, pair: Pair, { line, hasFineStep, known }: Source): void {
    const context = Object.assign(contextOf(line, pair, hasFineStep), known);
    context.heading ??= this.#section.headingOf(pair.name, context.marks);
    context.part ??= this.#section.banners.partOf(line, pair.at);
    sample.context = context;
    // Lightning's tables round nothing.
    if (Number.isFinite(pair.value)) sample.resolution = known?.part ? 0 : resolutionAt(line, pair.at);
    if (/['’]$/.test(context.heading ?? '')) return;
    const summed = this.#passes.follow(pair.name, sample);
    const named = this.aliases.add(pair.name, sample, line, pair.at);
    if (summed) named.push(...this.aliases.addSummary(summed, sample));
    for (const [name, value] of named)
      if (!this.signed.entries.has(name) && !this.others.entries.has(name)) this.#points[name] = value;
  }
}
