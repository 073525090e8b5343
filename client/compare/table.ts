// Rows under column names, whether they came from CSV or from JSON.
import { clip } from '#shared/util/text';

/** Text is trimmed, and an empty cell is `''`. Only JSON gives numbers, which need no decimal mark settled. */
export type Cell = string | number;

export interface Row {
  /** Counted from 1, in the table's `unit`. */
  at: number;
  cells: Cell[];
}

export interface Column {
  name: string;
  index: number;
  /** For a column that was made by joining others. */
  parts?: Column[];
}

export interface SkippedRow {
  at: number;
  reason: string;
}

export interface Table {
  columns: Column[];
  rows: Row[];
  /** A JSON array may be a single line, so its elements are counted instead. */
  unit: 'line' | 'row';
  /** Undefined for JSON. */
  delimiter?: string;
  skipped: SkippedRow[];
}

export const cellOf = (row: Row, column: Column | undefined): Cell =>
  (column && row.cells[column.index]) ?? '';

export const textOf = (row: Row, column: Column | undefined): string => String(cellOf(row, column));

export const partsOf = (column: Column): Column[] => column.parts ?? [column];

/** The rows that agree in all these columns, in order of appearance. */
export function groupRows(rows: readonly Row[], columns: readonly Column[]): Row[][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = JSON.stringify(columns.map((column) => cellOf(row, column)));
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(row);
  }
  return [...groups.values()];
}

export const quoted = (cell: Cell): string => `"${clip(String(cell), 60)}"`;

/** Moves the rows for which there is a reason to `skipped`. */
export function skipRows(table: Table, reasonFor: (row: Row, index: number) => string | undefined): Table {
  const skipped = [...table.skipped];
  const rows = table.rows.filter((row, index) => {
    const reason = reasonFor(row, index);
    if (reason) skipped.push({ at: row.at, reason });
    return !reason;
  });
  return { ...table, rows, skipped };
}
