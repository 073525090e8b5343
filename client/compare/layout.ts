// Whether a table is long (a row per run) or wide (a column per system), and which columns hold systems and seeds.
import {
  columnCalled,
  isDeclaredMetric,
  isIndex,
  isNumeric,
  isProgress,
  isRepetition,
  isSeedName,
  isSystemLike,
  levelsOf,
  variety,
} from './columns.ts';
import type { Flags } from './flags.ts';
import { firstFilled, matching, named, only } from './names.ts';
import { isBaselineName } from './systems.ts';
import { type Column, cellOf, type Table } from './table.ts';

export type Layout =
  { kind: 'long'; system: Column; seed: Column } | { kind: 'wide'; seed: Column | undefined };

function repeats(table: Table, column: Column): boolean {
  const { distinct, filled } = variety(table, column);
  return distinct < filled;
}

/** Those that may hold seeds. An export often has a fixed `data_seed` too, or the same seed twice. */
function seedColumns(table: Table, { seedColumn }: Flags): Column[] {
  if (seedColumn !== undefined) return [named(table.columns, seedColumn, '--seed-column', 'column')];
  const all = table.columns.filter(({ name }) => isSeedName(name));
  const own = columnCalled(table, 'seed');
  if (own && columnCalled(table, 'paired')) return [own];
  if (all.length <= 1) return all;
  const same = (a: Column, b: Column): boolean =>
    table.rows.every((row) => cellOf(row, a) === cellOf(row, b));
  const different = all.filter((column) => all.find((other) => same(column, other)) === column);
  return firstFilled(
    () => different.filter((column) => variety(table, column).distinct > 1),
    () => different,
  );
}

/** Those that may name each row's system; none where the table looks wide. */
function systemColumns(table: Table, flags: Flags, seeds: readonly Column[]): Column[] {
  if (flags.systemColumn !== undefined)
    return [named(table.columns, flags.systemColumn, '--system-column', 'column')];
  const typed = [flags.baseline ?? [], flags.idea ?? []].flat();
  const isColumn = (name: string): boolean => matching(table.columns, name).length > 0;
  if (typed.length > 0 && typed.every(isColumn)) return [];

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
  const system = columnCalled(table, 'system');

  if (system && !seeds.includes(system) && holdsTyped(system)) return [system];
  const seedsRepeat = seeds.some((seed) => repeats(table, seed));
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
    () => (seedsRepeat ? groups.filter((column) => !isNumeric(table, column)) : []),
    // A setting such as `warmup` may be all that tells the systems apart.
    () =>
      seedsRepeat ? groups.filter((column) => 2 * levelsOf(table, column).length <= table.rows.length) : [],
  );
}

/** In a wide table with no seeds: a column that tells the rows apart, such as `fold`, an index or task names. */
function rowLabels(table: Table): Column | undefined {
  const labels = [
    ...table.columns.filter(isRepetition),
    ...table.columns.filter(isIndex),
    ...table.columns.slice(0, 1).filter((column) => !isNumeric(table, column)),
  ];
  return labels.find((column) => {
    const { distinct, filled } = variety(table, column);
    // An index may stop short of a totals row. Any other text with gaps is more likely a column of notes.
    const enough = isNumeric(table, column) ? table.rows.length / 2 : table.rows.length;
    return distinct === filled && filled >= enough;
  });
}

export function layoutOf(table: Table, flags: Flags): Layout {
  const seeds = seedColumns(table, flags);
  const oneSeed = (candidates: Column[]): Column =>
    only(candidates, table.columns, 'which column holds the seeds that pair the runs', '--seed-column');
  const systems = systemColumns(table, flags, seeds);
  const metricIsColumn = flags.metric !== undefined && matching(table.columns, flags.metric).length > 0;
  if (systems.length === 0 && !metricIsColumn) {
    return { kind: 'wide', seed: seeds.length > 0 ? oneSeed(seeds) : rowLabels(table) };
  }

  const system = only(systems, table.columns, "which column names each row's system", '--system-column');
  const seed = oneSeed(
    firstFilled(
      () => seeds.filter((column) => column !== system),
      () =>
        table.columns.filter((column) => column !== system && isRepetition(column) && repeats(table, column)),
    ),
  );
  return { kind: 'long', system, seed };
}
