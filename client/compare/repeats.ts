// Two rows for the same run: harmless if they are copies, and otherwise a choice that only the user can make.
import { InputError } from '#shared/util/errors';
import { isConfig, isIndex, isNumeric, isProgress } from './columns.ts';
import { listedNames } from './names.ts';
import { type Column, cellOf, type Row, skipRows, type Table } from './table.ts';

const SETTING =
  /(^|[^a-z])(lr|learning.?rate|batch.?size|weight.?decay|wd|dropout|momentum|warmup)($|[^a-z])/i;

function likelyCause(table: Table, differing: readonly Column[]): string {
  const settings = differing.filter((column) => isConfig(column) || SETTING.test(column.name));
  if (settings.length > 0) {
    return `They differ in ${listedNames(settings)}, so this looks like a sweep. Keep only each system's chosen config.`;
  }
  const progress = differing.filter((column) => isProgress(column) && isNumeric(table, column));
  if (progress.length > 0) {
    return `They differ in ${listedNames(progress)}, so this looks like one row per epoch or step. Keep only each run's final row.`;
  }
  return `They differ in ${listedNames(differing)}. That may be a sweep, a rerun or one row per epoch: keep one row for each.`;
}

/** Leaves out exact repeats. `runOf` describes a row's run, such as `idea, seed 3`, or exempts the row. */
export function withoutRepeats(table: Table, runOf: (row: Row) => string | undefined): Table {
  const compared = table.columns.filter((column) => !isIndex(column));
  const firsts = new Map<string, Row>();
  return skipRows(table, (row) => {
    const run = runOf(row);
    if (run === undefined) return undefined;
    const first = firsts.get(run);
    if (!first) {
      firsts.set(run, row);
      return undefined;
    }
    const differing = compared.filter((column) => cellOf(first, column) !== cellOf(row, column));
    if (differing.length === 0) return 'an exact repeat';
    throw new InputError(
      `There are two rows for ${run}: ${table.unit}s ${first.at} and ${row.at}. ${likelyCause(table, differing)}`,
    );
  });
}
