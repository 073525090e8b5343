// Pairing on several columns at once, such as a data set and a repeat.
import { count } from '#shared/util/text';
import { isDataSet } from './columns.ts';
import { seedOf } from './seeds.ts';
import { isSummaryLabel } from './summary-rows.ts';
import { type Column, cellOf, groupRows, type Row, type Table, textOf } from './table.ts';

function joinedCell(row: Row, parts: readonly Column[]): string {
  const label = parts.map((part) => textOf(row, part)).find(isSummaryLabel);
  const seeds = parts.map((part) => seedOf(cellOf(row, part)));
  return label ?? (seeds.includes(undefined) ? '' : seeds.join(' / '));
}

/** Replaces the `parts` with one column that holds them all. */
export function withJoinedSeeds(table: Table, parts: Column[]): { table: Table; seed: Column } {
  const seed = { name: parts.map(({ name }) => name).join(' / '), index: table.columns.length, parts };
  const rows = table.rows.map((row) => {
    const cells = [...row.cells];
    cells[seed.index] = joinedCell(row, parts);
    return { ...row, cells };
  });
  const columns = [...table.columns.filter((column) => !parts.includes(column)), seed];
  return { table: { ...table, columns, rows }, seed };
}

/** Says how far a verdict reaches when several of its pairs are repeats on one data set. */
export function sharedUnitNotes({ rows, columns }: Table, seed: Column | undefined): string[] {
  const parts = seed?.parts ?? [];
  const unit = [...parts, ...columns].find(isDataSet) ?? parts[0];
  if (!unit || unit === seed) return [];
  const units = groupRows(rows, [unit]).length;
  const pairs = seed ? groupRows(rows, [seed]).length : rows.length;
  if (units === 1 || units >= pairs) return [];
  return [
    `Pairs that share their ${unit.name} are not independent, so the verdict holds only for the ${count(units, 'value')} of ${unit.name} in this file. For one that reaches beyond them, pair on ${unit.name} alone and name the repeats with --average.`,
  ];
}
