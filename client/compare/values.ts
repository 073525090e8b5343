// The numbers under comparison. They are read together, because one cell often cannot show what its comma means.
import { InputError } from '#shared/util/errors';
import { type DecimalMark, isMissing, numberOf } from './numbers.ts';
import { hasSpread, printedScore } from './printed-scores.ts';
import { type Cell, type Column, cellOf, quoted, type Row, type Table, textOf } from './table.ts';

interface Sighting {
  cell: string;
  at: number;
}

/** What a cell shows: the only mark that makes it a number, or that the two marks make it different numbers. */
function markShownBy(cell: Cell): DecimalMark | 'either' | undefined {
  if (typeof cell === 'number' || !/[.,]/.test(cell)) return undefined;
  // The usual case, without reading it twice: thousands never start with 0, and come in threes.
  if (/^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$/.test(cell)) return 'point';
  const withPoint = numberOf(cell, 'point');
  const withComma = numberOf(cell, 'comma');
  if (withPoint === undefined) return withComma === undefined ? undefined : 'comma';
  if (withComma === undefined) return 'point';
  return Object.is(withPoint, withComma) ? undefined : 'either';
}

/** The first cell of each kind. */
function survey<Kind>(
  { rows }: Table,
  columns: readonly Column[],
  kindOf: (cell: Cell) => Kind | undefined,
): Map<Kind, Sighting> {
  const seen = new Map<Kind, Sighting>();
  for (const row of rows) {
    for (const column of columns) {
      const kind = kindOf(cellOf(row, column));
      if (kind !== undefined && !seen.has(kind))
        seen.set(kind, { cell: String(cellOf(row, column)), at: row.at });
    }
  }
  return seen;
}

const anyCell = ({ rows }: Table, columns: readonly Column[], test: (text: string) => boolean): boolean =>
  rows.some((row) => columns.some((column) => test(textOf(row, column))));

const where = ({ unit }: Table, { cell, at }: Sighting): string => `${quoted(cell)} on ${unit} ${at}`;

/** For numbers that all look like 1.234 or 1,234: whether the rest of the file shows that mark to be decimal. */
function isDecimal(table: Table, columns: readonly Column[], mark: DecimalMark): boolean {
  const { delimiter = ',' } = table;
  const otherMark = mark === 'point' ? ',' : '.';
  if (
    anyCell(
      table,
      columns,
      (text) => text.includes(otherMark) && printedScore(text).score.includes(otherMark),
    )
  )
    return false;
  if (delimiter === ',' && mark === 'point') return true;
  const elsewhere = survey(table, table.columns, markShownBy);
  if (elsewhere.has('point') !== elsewhere.has('comma')) return elsewhere.has(mark);
  // Beside 987, it is as likely to be a thousand and more.
  const hasHundreds = anyCell(table, columns, (text) => /^-?\d{3}$/.test(text));
  return !hasHundreds && mark === (delimiter === ';' ? 'comma' : 'point');
}

function settleMark(table: Table, columns: readonly Column[]): DecimalMark {
  const seen = survey(table, columns, markShownBy);
  const [point, comma, either] = [seen.get('point'), seen.get('comma'), seen.get('either')];
  if (point && comma) {
    throw new InputError(
      `${where(table, point)} has a decimal point, but ${where(table, comma)} has a decimal comma. Write them alike.`,
    );
  }
  if (comma) return 'comma';
  if (point || !either) return 'point';
  const mark = either.cell.includes(',') ? 'comma' : 'point';
  if (isDecimal(table, columns, mark)) return mark;
  const readings = `${numberOf(either.cell, 'point')} with --decimal point and ${numberOf(either.cell, 'comma')} with --decimal comma`;
  throw new InputError(
    `${where(table, either)} is ${readings}, and nothing in the file settles it. Add one of the two.`,
  );
}

function checkOneScale(table: Table, columns: readonly Column[], mark: DecimalMark): void {
  const isPercent = (cell: Cell): boolean =>
    typeof cell === 'string' && cell.includes('%') && printedScore(cell).score.endsWith('%');
  if (!anyCell(table, columns, isPercent)) return;
  const seen = survey(table, columns, (cell) => (numberOf(cell, mark) ? isPercent(cell) : undefined));
  const [percent, plain] = [seen.get(true), seen.get(false)];
  if (percent && plain) {
    throw new InputError(
      `${where(table, percent)} is a percentage, but ${where(table, plain)} is not. Write them alike.`,
    );
  }
}

function spreadNotes(table: Table, columns: readonly Column[], mark: DecimalMark): string[] {
  const example = survey(table, columns, hasSpread).get(true);
  if (!example) return [];
  return [
    `Cells such as ${where(table, example)} were read as their mean, ${numberOf(example.cell, mark)}. Each mean counts as one run, and the spread beside it is not used.`,
  ];
}

export interface ValueReader {
  mark: DecimalMark;
  notes: string[];
  /** Undefined for a missing run, and not finite for a diverged one. */
  read(row: Row, column: Column): number | undefined;
}

export function valueReader(table: Table, columns: readonly Column[], given?: DecimalMark): ValueReader {
  const mark = given ?? settleMark(table, columns);
  checkOneScale(table, columns, mark);
  return {
    mark,
    notes: spreadNotes(table, columns, mark),
    read(row, column) {
      const cell = cellOf(row, column);
      const value = numberOf(cell, mark);
      if (value !== undefined || isMissing(cell)) return value;
      throw new InputError(
        `${quoted(cell)} on ${table.unit} ${row.at}, under ${column.name}, is not a number${given ? ` with a decimal ${given}` : ''}. Correct it, or leave it empty for a missing run, or write NaN for a diverged one.`,
      );
    },
  };
}
