// CSV and TSV text as a table.
import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '#shared/util/errors';
import { findHeader, holdsData } from './header.ts';
import { isNumber } from './numbers.ts';
import { type Row, skipRows, type Table } from './table.ts';

/** Commas come last, since they also turn up inside the cells of the others. */
const DELIMITERS = ['\t', ';', ','];
const SAMPLE_LINES = 200;

/** Undefined where a quoted cell holds a separator, a quote or a line break, which takes a real parser. */
function simpleRecords(lines: readonly string[], delimiter: string): string[][] | undefined {
  const all: string[][] = [];
  for (const line of lines) {
    const cells = line.split(delimiter);
    for (const [index, cell] of line.includes('"') ? cells.entries() : []) {
      if (cell.startsWith('"') && cell.indexOf('"', 1) === cell.length - 1) cells[index] = cell.slice(1, -1);
      else if (cell.includes('"')) return undefined;
    }
    all.push(cells);
  }
  return all;
}

/** Splitting is several times quicker than parsing, and enough for most files. */
function records(lines: readonly string[], delimiter: string): string[][] {
  const simple = simpleRecords(lines, delimiter);
  if (simple) return simple;
  return parse(lines.join('\n'), { delimiter, ltrim: true, relax_quotes: true, relax_column_count: true });
}

/** Without the blank rows. `first` is the number of the first line. */
function rowsOf(lines: readonly string[], delimiter: string, first: number): Row[] {
  const rows: Row[] = [];
  let next = first;
  for (const cells of records(lines, delimiter)) {
    const at = next++;
    cells.forEach((cell, index) => {
      if (cell.includes('\n')) next += cell.split('\n').length - 1;
      cells[index] = cell.trim();
    });
    if (cells.some((cell) => cell !== '')) rows.push({ at, cells });
  }
  return rows;
}

/** Line by line, so that a stray quote in a title cannot swallow the table. */
function sampleRows(lines: readonly string[], delimiter: string): Row[] {
  return lines.slice(0, SAMPLE_LINES).flatMap((line, index) => {
    try {
      return rowsOf([line], delimiter, index + 1);
    } catch (error) {
      if (error instanceof CsvError) return [];
      throw error;
    }
  });
}

function findLayout(lines: readonly string[]): { delimiter: string; header: Row } {
  const declared = /^"?sep=(.)/i.exec(lines[0] ?? '')?.[1];
  const layouts = (declared ? [declared] : DELIMITERS).flatMap((delimiter) => {
    const rows = sampleRows(lines, delimiter);
    const header = findHeader(rows);
    return header ? [{ delimiter, header, dataRows: rows.filter(holdsData).length }] : [];
  });
  const layout = layouts.find(({ dataRows }) => layouts.every((other) => 2 * dataRows >= other.dataRows));
  if (layout) return layout;
  throw new InputError(
    'Found no row of column names. Put one above the numbers, such as "seed,baseline,idea", with commas, semicolons or tabs.',
  );
}

function rowsFrom(lines: readonly string[], delimiter: string, first: number): Row[] {
  try {
    return rowsOf(lines.slice(first - 1), delimiter, first);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unbalanced = lines.findLastIndex((line) => line.split('"').length % 2 === 0) + 1;
    throw new InputError(
      `A quote${unbalanced ? ` on line ${unbalanced}` : ''} is never closed. Close or remove it.`,
    );
  }
}

export function delimitedTable(text: string): Table {
  const lines = text.split('\n');
  const { delimiter, header } = findLayout(lines);
  const all = rowsFrom(lines, delimiter, header.at);
  const names = (all[0] ?? header).cells;
  const isHeader = ({ cells }: Row): boolean => names.every((name, index) => name === (cells[index] ?? ''));
  const rows = all.filter((row) => !isHeader(row) && row.cells[0] !== '```');

  const isNote = ({ cells }: Row): boolean =>
    /^#\s/.test(String(cells[0])) || (cells.length === 1 && !cells.some(isNumber));
  // NumPy writes its header as a comment.
  const columns = names.map((name, index) => ({ name: String(name).replace(/^#\s+/, ''), index }));
  const table = skipRows({ columns, rows, unit: 'line', delimiter, skipped: [] }, (row) =>
    isNote(row) ? 'not part of the table' : undefined,
  );

  const long = table.rows.find(({ cells }) => cells.findLastIndex((cell) => cell !== '') >= names.length);
  if (long) {
    throw new InputError(
      `Line ${long.at} has ${long.cells.length} cells, but line ${header.at} names ${names.length} columns. Name every column, and put quotes around a cell that holds the separator.`,
    );
  }
  return table;
}
