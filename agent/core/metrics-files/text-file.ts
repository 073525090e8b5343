// A metrics file that is text: its lines, and which format they are in.
import { MiB } from '#shared/model/limits';
import { trainerStateOf } from './file-names.ts';
import { JsonLines } from './json.ts';
import { Damage, type FileRecord, NotMetrics, type Parser } from './parser.ts';
import { TableLines } from './table.ts';

/** A line or a JSON document is held whole. */
const LONGEST_HELD = 32 * MiB;

interface Format {
  /** How many characters it holds of a record that has not ended. */
  readonly held: number;
  read(line: string, number: number, isEnded: boolean): Iterable<FileRecord>;
  end(): Iterable<FileRecord>;
}

export class TextFileParser implements Parser {
  readonly #file: string;
  readonly #isNamed: boolean;
  readonly #decoder = new TextDecoder();
  #format: Format | undefined;
  #unended = '';
  #lines = 0;

  /** `isNamed` says that a pattern asks for this very file, and not just for its folder. */
  constructor(file: string, isNamed: boolean) {
    this.#file = file;
    this.#isNamed = isNamed;
    if (/\.[ct]sv$/i.test(file)) this.#format = new TableLines(isNamed);
    else if (trainerStateOf(file)) this.#format = new JsonLines('trainer', true);
    else if (/\.(?:jsonl?|ndjson)$/i.test(file))
      this.#format = new JsonLines(/\.json$/i.test(file) ? 'document' : 'lines', isNamed);
  }

  /** For an ending such as .txt or .log. */
  #formatOf(text: string): Format {
    if ((this.#isNamed ? /^\{"/m : /^\{"/).test(text)) return new JsonLines('log', this.#isNamed);
    if (!this.#isNamed) throw new NotMetrics(`${this.#file} holds no JSON`);
    return /^\s*(?:\{|\[\s*\{)/.test(text) ? new JsonLines('document', true) : new TableLines(true);
  }

  *#read(line: string, isEnded: boolean): Iterable<FileRecord> {
    this.#lines++;
    if (line.includes('\0')) throw new Damage(`line ${this.#lines} is not UTF-8 text`);
    if (line.trim() !== '') yield* this.#format?.read(line, this.#lines, isEnded) ?? [];
  }

  *push(bytes: Buffer): Iterable<FileRecord> {
    const text = this.#decoder.decode(bytes, { stream: true });
    this.#format ??= this.#formatOf(text);
    this.#unended += text;
    if (/[\r\n]/.test(text)) {
      const lines = this.#unended.split(/\r*\n|\r(?=[^\r\n])/);
      this.#unended = lines.pop() ?? '';
      for (const line of lines) yield* this.#read(line, true);
    }
    if (this.#unended.length + this.#format.held <= LONGEST_HELD) return;
    const isLog = this.#isNamed || trainerStateOf(this.#file);
    throw new (isLog ? Damage : NotMetrics)(`it has a line or a document of over ${LONGEST_HELD / MiB} MiB`);
  }

  *end(): Iterable<FileRecord> {
    yield* this.#read(this.#unended.replace(/\r+$/, ''), this.#unended.endsWith('\r'));
    yield* this.#format?.end() ?? [];
  }
}
