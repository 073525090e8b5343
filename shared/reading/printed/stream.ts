// Turns one stream of output into series. The two streams share no state, since they arrive in no fixed order.
import { goalOfName } from '../../model/goal.ts';
import type { Metrics } from '../../model/metrics.ts';
import type { Progress } from '../../wire/protocol.ts';
import { quote } from '../series/quote.ts';
import type { Context, Sample } from '../series/sample.ts';
import { type Entry, SeriesTable } from '../series/table.ts';
import type { Wishes } from '../series/wishes.ts';
import { roleOf, wordsOf } from '../series/words.ts';
import { AliasTable } from './aliases.ts';
import { contextOf, givesUp } from './context.ts';
import { agreed, LineReader } from './line-reader.ts';
import { Mentions } from './mentions.ts';
import { Section } from './section.ts';
import { isCounter, StepTracker } from './steps.ts';
import { type Table, TableReader } from './tables.ts';
import { type Pair, resolutionAt } from './values.ts';

export interface Printed extends Entry {
  /** Whether its lines are searched for headings and ranks, which is too slow to do for every name. */
  isWatched: boolean;
  isCounter: boolean;
  form: Pair['form'];
}

/** The values of one line or table, until it is known whether a name comes twice. */
type Batch = Map<Printed, Sample>;
type Place = Omit<Sample, 'value'>;

/** In one line or table. Finding a context costs far more than reading a value. */
const MOST_CONTEXTS = 500;

const OWNER = /^.*[\p{L}\d]['’](?=\p{L})/u;

/** Prose is full of numbers, so an unsigned one is listed only under a name that sounds like a metric's. */
const isProse = (name: string): boolean => wordsOf(name).length > 3 || !goalOfName(name);

export class StreamReader {
  /** Values after a sign, and extracted ones. */
  readonly signed: SeriesTable<Printed>;
  /** Values in the other forms, which count only where no signed name fits. */
  readonly others: SeriesTable<Printed>;
  readonly aliases: AliasTable;
  readonly mentions: Mentions;
  /** A line in which the script says that it stops because its loss is no number. */
  lastWords: Sample<number> | undefined;
  readonly #origin: string;
  readonly #wishes: Wishes;
  readonly #onProgress: (progress: Progress) => void;
  readonly #lines: LineReader;
  readonly #steps = new StepTracker();
  readonly #section = new Section();
  readonly #tables = new TableReader((table) => this.#addTable(table));
  #order = 0;
  #seconds = 0;
  #contexts = 0;
  /** For the curves, from the current line or table. */
  #points: Metrics = {};

  constructor(origin: string, wishes: Wishes, onProgress: (progress: Progress) => void) {
    this.#origin = origin;
    this.#wishes = wishes;
    this.#onProgress = onProgress;
    this.#lines = new LineReader(wishes.reading.extract);
    this.signed = new SeriesTable(wishes);
    this.others = new SeriesTable(wishes);
    this.aliases = new AliasTable(wishes);
    this.mentions = new Mentions(wishes.names);
  }

  read(line: string, whole: boolean, isRedrawn: boolean, seconds: number): void {
    const order = ++this.#order;
    this.#seconds = seconds;
    const isTableRow = this.#tables.read(line, order);
    const hasCounter = whole && !isTableRow && this.#steps.read(line);
    const place = this.#place(hasCounter);
    const pairs = this.#lines.read(line, whole, isTableRow);
    const hasValues = pairs.some(({ name, value }) => typeof value === 'number' && !isCounter(name));
    this.#section.read(line, hasValues, place.step);
    const batch: Batch = new Map();
    for (const pair of pairs) this.#addPair(batch, pair, line, place, isRedrawn ? { isRedrawn } : undefined);
    this.#finish(batch, place);
    if (this.#lines.isInSource) return;
    this.mentions.read(line, pairs, place);
    if (givesUp(line)) this.lastWords = { ...place, value: Number.NaN, line: quote(line, 0) };
  }

  resume(): void {
    this.end();
    for (const part of [this.#steps, this.signed, this.others, this.aliases]) part.resume();
  }

  end(): void {
    this.#tables.end();
  }

  #place(hasOwnStep: boolean): Place {
    const { step, fraction } = this.#steps.latest ?? {};
    return { origin: this.#origin, order: this.#order, seconds: this.#seconds, step, fraction, hasOwnStep };
  }

  #addTable({ rows, step }: Table): void {
    const place = { ...this.#place(false), ...(step !== undefined && { step, hasOwnStep: true }) };
    const batch: Batch = new Map();
    for (const { line, pair, heading, loader, order } of rows) {
      const part = loader === undefined ? undefined : `DataLoader ${loader}`;
      this.#addPair(batch, pair, line, { ...place, order }, { heading, part });
      if (loader === undefined) continue;
      // As Lightning names it in its files.
      const name = `${pair.name}/dataloader_idx_${loader}`;
      this.#add(batch, this.#entryFor(this.others, { ...pair, name }, true), pair, line, { ...place, order });
    }
    this.#finish(batch, place);
  }

  #addPair(batch: Batch, pair: Pair, line: string, place: Place, known?: Context): void {
    const isSigned = !pair.form || pair.form === 'extracted';
    const owner = pair.form ? undefined : OWNER.exec(pair.name)?.[0];
    const isHidden = pair.form === 'unsigned' && !this.others.entries.has(pair.name) && isProse(pair.name);
    const table = isSigned && !owner ? this.signed : this.others;
    this.#add(batch, this.#entryFor(table, pair, isHidden), pair, line, place, known);
    if (!owner) return;
    // Studies may know `valid_1's auc` as `s auc` or `auc`, and must go on reading the same values.
    const cut = { ...pair, name: pair.name.slice(owner.length) };
    this.#add(batch, this.#entryFor(this.signed, cut, true), cut, line, place, { ...known, heading: owner });
  }

  /** Text starts no series, but it does end one. */
  #entryFor(
    table: SeriesTable<Printed>,
    { name, value, form }: Pair,
    isHidden: boolean,
  ): Printed | undefined {
    const entry = table.entries.get(name);
    if (entry && !isHidden && table === this.signed) entry.isHidden = false;
    if (entry || value === 'text') return entry;
    return table.start(name, (own) => ({
      name: own,
      series: this.#wishes.newSeries(own),
      isHidden,
      isWatched: this.#wishes.isNear(own) || roleOf(own) === 'loss',
      isCounter: isCounter(own),
      form,
    }));
  }

  #add(
    batch: Batch,
    entry: Printed | undefined,
    pair: Pair,
    line: string,
    place: Place,
    known?: Context,
  ): void {
    if (!entry) return;
    const { origin, order, seconds, step, fraction, hasOwnStep } = place;
    const { value, at } = pair;
    const sample: Sample = {
      value,
      origin,
      order,
      seconds,
      step,
      fraction,
      hasOwnStep,
      line: quote(line, at),
    };
    const earlier = batch.get(entry);
    if (entry.isWatched && this.#contexts++ < MOST_CONTEXTS) {
      const context = Object.assign(contextOf(line, pair, this.#steps.isFine), known);
      context.heading ??= this.#section.headingOf(entry.name, context.marks);
      sample.context = context;
      // Lightning's tables round nothing.
      if (Number.isFinite(value))
        sample.resolution = pair.form === 'table' && known?.part ? 0 : resolutionAt(line, at);
      if (!/['’]$/.test(context.heading ?? ''))
        for (const [name, number] of this.aliases.add(entry.name, sample, line, at))
          if (!this.signed.entries.has(name) && !this.others.entries.has(name)) this.#points[name] = number;
    }
    batch.set(entry, earlier ? { ...earlier, value: agreed(earlier.value, value) } : sample);
  }

  #finish(batch: Batch, { step, fraction, hasOwnStep }: Place): void {
    const metrics = this.#points;
    this.#points = {};
    this.#contexts = 0;
    for (const [{ name, series, isHidden, isCounter, form }, sample] of batch) {
      series.add(sample);
      const isShadowed = form !== undefined && form !== 'extracted' && this.signed.entries.has(name);
      if (typeof sample.value !== 'number' || isCounter || isShadowed || (isHidden && !series.rivals))
        continue;
      metrics[name] = sample.value;
    }
    if (step !== undefined && (hasOwnStep || Object.keys(metrics).length > 0))
      this.#onProgress({ step, ...(fraction !== undefined && { fraction }), metrics });
  }
}
