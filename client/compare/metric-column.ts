// Which column of a long table is the metric.

import { goalOfName } from '#shared/model/goal';
import { couldMean } from '#shared/model/metrics';
import { RUN_COLUMNS } from '#shared/report/formats/csv';
import { InputError } from '#shared/util/errors';
import { isBookkeeping, isConfig, isDeclaredMetric, isIndex, isNumeric, isTag } from './columns.ts';
import type { LongLayout } from './layout.ts';
import { firstFilled, listedNames, matching, named, only } from './names.ts';
import { isExitCode } from './state-columns.ts';
import { type Cell, type Column, cellOf, type Table } from './table.ts';

/** In our own runs.csv, every column that is neither a run's field nor a config key. */
export const ownMetricColumns = ({ columns }: Table): Column[] =>
  columns.filter(
    (column) =>
      !isConfig(column) &&
      !isIndex(column) &&
      !RUN_COLUMNS.some((name) => name === column.name.toLowerCase()),
  );

/** A setting, such as `lr`, stays the same from seed to seed. */
function isSetting({ rows }: Table, column: Column, system: Column): boolean {
  const bySystem = new Map<Cell, Cell>();
  for (const row of rows) {
    const cell = cellOf(row, column);
    if ((bySystem.get(cellOf(row, system)) ?? cell) !== cell) return false;
    bySystem.set(cellOf(row, system), cell);
  }
  return goalOfName(column.name) === undefined;
}

function likelyMetrics(table: Table, others: readonly Column[], system: Column): Column[] {
  const numeric = others.filter(
    (column) => !isConfig(column) && !isTag(column) && !isIndex(column) && isNumeric(table, column),
  );
  const measured = numeric.filter((column) => !isBookkeeping(column) && !isExitCode(column));
  return firstFilled(
    () => measured.filter((column) => isDeclaredMetric(column) || !isSetting(table, column, system)),
    () => measured,
  );
}

function typedMetric(others: readonly Column[], preferred: readonly Column[], typed: string): Column {
  // As in a study, `loss` also means `val loss` where nothing else ends so.
  const tails = (): Column[] => others.filter(({ name }) => couldMean(typed, name));
  const [match, ...more] = firstFilled(
    () => matching(preferred, typed),
    () => matching(others, typed),
    tails,
  );
  if (match && more.length === 0) return match;
  if (match && matching(others, typed).length === 0) {
    throw new InputError(
      `--metric "${typed}" fits several columns: ${listedNames([match, ...more])}. Give its whole name.`,
    );
  }
  return named(others, typed, '--metric', 'column');
}

export function metricColumn(
  table: Table,
  { system, seed, averaged }: LongLayout,
  typed: string | undefined,
  isOwn: boolean,
): Column {
  const others = table.columns.filter((column) => ![system, seed, ...averaged].includes(column));
  const own = isOwn ? ownMetricColumns(table) : [];
  if (typed !== undefined) return typedMetric(others, own, typed);
  if (!isOwn)
    return only(likelyMetrics(table, others, system), others, 'which column is the metric', '--metric');
  const what = 'which metric the study judged, which only its report.json records';
  return only(
    own.filter((column) => isNumeric(table, column)),
    others,
    what,
    '--metric',
  );
}
