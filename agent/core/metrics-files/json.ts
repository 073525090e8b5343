// The records in the lines of a file of one JSON document, or of many.
import { JSONParser } from '@streamparser/json';
import { limits } from '#shared/model/limits';
import { areExamples } from './examples.ts';
import { recordsOfDocument, rowOf } from './json-records.ts';
import { Damage, type FileRecord, NotMetrics } from './parser.ts';
import { RowReader } from './rows.ts';

/** Strings are matched too, so that the words inside them are left alone. */
const PYTHON_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g;

const asJson = (line: string): string =>
  /NaN|Infinity/.test(line)
    ? line.replace(PYTHON_WORD, (all, word?: string) => (word ? `"${word}"` : all))
    : line;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A `log` may have other lines between its objects. Of a `trainer`'s state, only the history is metrics. */
type Layout = 'document' | 'trainer' | 'lines' | 'log';

export class JsonLines {
  readonly #layout: Layout;
  readonly #isNamed: boolean;
  readonly #rows = new RowReader();
  readonly #lists: RowReader[] = [];
  readonly #parser = new JSONParser({ separator: '' });
  readonly #whole: unknown[] = [];
  /** The objects and arrays that are open, outermost first. */
  #open: unknown[] = [];
  /** The key of the latest value, if that is a number in an object. */
  #lastKey: string | undefined;
  #documents = 0;
  held = 0;

  constructor(layout: Layout, isNamed: boolean) {
    this.#layout = layout;
    this.#isNamed = isNamed;
    this.#parser.onValue = ({ value, key, parent, stack }): void => {
      this.#lastKey = typeof value === 'number' && typeof key === 'string' ? key : undefined;
      this.#open = stack.length === 0 ? [] : [...stack.slice(1).map((level) => level.value), parent];
      if (stack.length === 0) this.#whole.push(value);
    };
  }

  get #isDocument(): boolean {
    return this.#layout === 'document' || this.#layout === 'trainer';
  }

  *#recordsOf(whole: unknown, place: string): Iterable<FileRecord> {
    const document =
      this.#layout === 'trainer' ? (whole as { log_history?: unknown } | null)?.log_history : whole;
    const isFirst = this.#documents++ === 0;
    if (isFirst && !this.#isNamed) {
      const names = rowOf(Array.isArray(document) ? document[0] : document).map(([name]) => name);
      if (names.length > limits.metricsPerShard || areExamples(names)) throw new NotMetrics('it holds data');
    }
    if (Array.isArray(document) || (isFirst && this.#isDocument))
      yield* recordsOfDocument(document, this.#rows, this.#lists);
    else yield* this.#rows.read(rowOf(document), place);
  }

  /** Gives what is whole of the file's only document. A record in a list is left out, since it may have lost its step. */
  *#salvage(reason: string): Iterable<FileRecord> {
    const list = this.#open.slice(0, -1).findLast(Array.isArray);
    if (list?.at(-1) === this.#open[this.#open.indexOf(list) + 1]) list?.pop();
    if (this.#documents === 0 && this.#isDocument) yield* this.#recordsOf(this.#open[0], 'it');
    throw new Damage(reason);
  }

  /** Returns whether the JSON is valid so far. */
  #write(text: string): boolean {
    try {
      this.#parser.write(text);
      return true;
    } catch {
      // What broke the last number off may be a decimal comma, or a garbled digit.
      const innermost = this.#open.at(-1);
      if (Array.isArray(innermost) && typeof innermost.at(-1) === 'number') innermost.pop();
      else if (this.#lastKey !== undefined) delete (innermost as Record<string, unknown>)[this.#lastKey];
      return false;
    }
  }

  *read(line: string, number: number): Iterable<FileRecord> {
    const place = `line ${number}`;
    if (this.#layout === 'log' && this.held === 0 && !line.startsWith('{"')) return;
    const text = asJson(line);
    // The built-in parser is several times quicker, and enough for a line that is a whole document.
    const whole = this.held === 0 ? parsed(text) : undefined;
    if (whole !== undefined) return yield* this.#recordsOf(whole, place);
    // The line end is written late, so that a number with nothing after it is never taken as whole.
    const isValid = this.#write(`\n${text}`);
    const documents = this.#whole.splice(0);
    this.held =
      documents.length > 0 && /[}\]]\s*$/.test(text) && this.#open.length === 0 ? 0 : this.held + text.length;
    for (const document of documents) yield* this.#recordsOf(document, place);
    if (!isValid) yield* this.#salvage(`${place} is not valid JSON`);
  }

  *end(): Iterable<FileRecord> {
    if (this.held > 0) yield* this.#salvage('it is cut short');
    if (this.#documents === 0 && this.#isDocument) throw new Damage('it is empty');
    for (const rows of [this.#rows, ...this.#lists]) yield* rows.end();
  }
}
