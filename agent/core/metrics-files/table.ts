// The records in the lines of a CSV or TSV file.
import { parse } from 'csv-parse/sync';
import { count } from '#shared/util/text';
import { areExamples } from './examples.ts';
import { Damage, type FileRecord, NotMetrics } from './parser.ts';
import { isCounterColumn, type Row, RowReader, valueOfText } from './rows.ts';

/** Commas come last, since they also turn up inside the cells of the others. */
const DELIMITERS = ['\t', ';', ','];
/** How many rows show what a whole last cell looks like. */
const RECENT_ROWS = 3;

const isNumber = (cell: string): boolean => typeof valueOfText(cell) === 'number';
const filled = (cells: readonly string[]): number => cells.filter(Boolean).length;

/** Undefined while a quoted cell is open. */
function cellsOf(text: string, delimiter: string): string[] | undefined {
  try {
    const cells = text.includes('"')
      ? parse(text, { delimiter, ltrim: true, relax_quotes: true, relax_column_count: true })[0]
      : text.split(delimiter);
    return cells?.map((cell) => cell.trim());
  } catch {
    return undefined;
  }
}

/** A row that lacks its line end looks cut if its last cell has fewer digits than those above it. */
function looksCut(name: string, cell: string, above: readonly string[]): boolean {
  if (/^-$|\d(?:\.|e[-+]?)$/i.test(cell)) return true;
  if (cell === '') return above.length > 0 && !above.includes('');
  const digits = (text: string): number =>
    (isCounterColumn(name) ? text : (/\.\d+/.exec(text)?.[0] ?? '')).length;
  const numbers = above.filter(isNumber);
  // 9.5e-05 that has lost its exponent.
  const isSmall = (text: string): boolean => /e-/i.test(text);
  if (numbers.length === 0 || !/^-?[\d.]+(?:e[-+]?\d)?$/i.test(cell)) return false;
  if (/e[-+]0$/i.test(cell) || (numbers.every(isSmall) && !isSmall(cell) && Math.abs(Number(cell)) >= 1))
    return true;
  return !/e/i.test(cell) && numbers.every((number) => digits(cell) < digits(number));
}

export class TableLines {
  readonly #isNamed: boolean;
  readonly #rows = new RowReader();
  #delimiter = ',';
  #header: string[] = [];
  #names: string[] | undefined;
  #open = '';
  #lastCells: string[] = [];
  #episodeSteps = 0;

  constructor(isNamed: boolean) {
    this.#isNamed = isNamed;
  }

  get held(): number {
    return this.#open.length;
  }

  /** The header is the fullest row of names above the numbers, so a title does no harm. Returns whether this is above them. */
  #readHeading(line: string): boolean {
    // NumPy writes its header as a comment.
    const text = line.replace(/^#\s*/, '');
    const delimiter = DELIMITERS.find((each) => (cellsOf(text, each)?.length ?? 0) > 1) ?? ',';
    const cells = cellsOf(text, delimiter);
    if (!cells) return this.#header.length === 0;
    if (text !== line && /[{:=]/.test(text)) return true;
    const numbers = cells.filter(isNumber).length;
    const isFuller =
      filled(cells) > filled(this.#header) || (filled(cells) === 1 && this.#header.length === 1);
    if (isFuller && 2 * numbers < filled(cells) && (numbers === 0 || this.#header.length === 0))
      [this.#header, this.#delimiter] = [cells, delimiter];
    else if (numbers > 0 && text === line) {
      if (this.#header.length > 0) return false;
      if (cells.length !== 2 || numbers > 1)
        throw new (this.#isNamed ? Damage : NotMetrics)('it has no row of column names');
      [this.#header, this.#delimiter] = [['name', 'value'], delimiter];
      return false;
    }
    return true;
  }

  #columnNames(): string[] {
    const header = this.#header;
    if (!this.#isNamed && areExamples(header)) throw new NotMetrics('its rows are examples');
    const isShared = (name: string): boolean => header.indexOf(name) !== header.lastIndexOf(name);
    return header.map((name, index) => (name && isShared(name) ? `${name} (column ${index + 1})` : name));
  }

  *read(line: string, number: number, isEnded: boolean): Iterable<FileRecord> {
    if (this.#open === '' && (this.#names ? /^#\s/.test(line) : this.#readHeading(line))) {
      if (!isEnded && !this.#names) throw new Damage('it ends in its header');
      return;
    }
    const cells = cellsOf(this.#open + line, this.#delimiter);
    this.#open = cells ? '' : `${this.#open}${line}\n`;
    if (!cells || filled(cells) === 0) return;
    // A script that appends may write a header each time.
    if (cells.some((cell) => cell && this.#header.includes(cell)) && !cells.some(isNumber) && isEnded) {
      [this.#header, this.#names] = [cells, undefined];
      return;
    }
    this.#names ??= this.#columnNames();
    const names = this.#names;
    const [place, last] = [`line ${number}`, cells[names.length - 1] ?? ''];
    if (!isEnded && (cells.length < names.length || looksCut(names.at(-1) ?? '', last, this.#lastCells)))
      throw new Damage(`${place} is cut short`);
    if (cells.length < names.findLastIndex(Boolean) + 1 || filled(cells.slice(names.length)) > 0)
      throw new Damage(`${place} has ${count(cells.length, 'cell')} for ${count(names.length, 'column')}`);
    this.#lastCells = [...this.#lastCells.slice(1 - RECENT_ROWS), last];
    // A row of Stable-Baselines3's monitor.csv is an episode: its return, length and time.
    const isEpisode = names[0] === 'r' && names[1] === 'l';
    if (isEpisode) this.#episodeSteps += Number(cells[1]);
    const row: Row = names.map((name, index) => [name, cells[index]]);
    yield* this.#rows.read(row, place, isEpisode ? this.#episodeSteps : undefined);
  }

  end(): Iterable<FileRecord> {
    if (this.#open !== '') throw new Damage('a quote is never closed');
    return this.#rows.end();
  }
}
