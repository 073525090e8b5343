// Which column of a table names each row's system, if any does.
import {
  columnCalled,
  isDeclaredMetric,
  isIndex,
  isNumeric,
  isOwnRunsFile,
  isProgress,
  isSystemLike,
  levelsOf,
  repeats,
} from './columns.ts';
import { type Flags, typedSystems } from './flags.ts';
import { firstFilled, matching, named } from './names.ts';
import { mayHoldStates } from './state-columns.ts';
import { isBaselineName } from './systems.ts';
import type { Column, Table } from './table.ts';

/** Those that may name each row's system; none where the table looks wide. */
export function systemColumns(table: Table, flags: Flags, seeds: readonly Column[]): Column[] {
  if (flags.systemColumn !== undefined)
    return [named(table.columns, flags.systemColumn, '--system-column', 'column')];
  const system = columnCalled(table, 'system');
  if (system && isOwnRunsFile(table)) return [system];

  const typed = typedSystems(flags);
  const others = table.columns.filter(
    (column) =>
      !seeds.includes(column) && !isIndex(column) && !isProgress(column) && !isDeclaredMetric(column),
  );
  const holds = (column: Column, name: string): boolean =>
    matching(
      levelsOf(table, column).map((level) => ({ name: level })),
      name,
    ).length > 0;
  const holdsTyped = (column: Column): boolean => typed.every((name) => holds(column, name));
  const seedsRepeat = seeds.some((seed) => repeats(table, seed));

  // An idea is often named after the setting that it changes, and that has a column too.
  const isColumn = (name: string): boolean => matching(table.columns, name).length > 0;
  const listsTyped = (column: Column): boolean => (seedsRepeat || isSystemLike(column)) && holdsTyped(column);
  if (typed.length > 0 && typed.every(isColumn) && !others.some(listsTyped)) return [];
  if (system && !seeds.includes(system) && holdsTyped(system)) return [system];
  if (!seedsRepeat && table.columns.some(({ name }) => isBaselineName(name))) return [];

  const groups = others.filter((column) => {
    const { length } = levelsOf(table, column);
    return length > 1 && length < table.rows.length;
  });
  const holders = typed.length > 0 ? groups.filter(holdsTyped) : [];

  return firstFilled(
    () => holders.filter(isSystemLike),
    () => holders,
    () => (system ? [system] : []),
    () => groups.filter((column) => levelsOf(table, column).some(isBaselineName)),
    () => groups.filter(isSystemLike),
    () => (seedsRepeat ? groups.filter((column) => !isNumeric(table, column) && !mayHoldStates(column)) : []),
    // A setting such as `warmup` may be all that tells the systems apart.
    () =>
      seedsRepeat ? groups.filter((column) => 2 * levelsOf(table, column).length <= table.rows.length) : [],
  );
}
