// Whether a table is long (a row per run) or wide (a column per system), and which columns hold systems and seeds.
import { InputError } from '#shared/util/errors';
import {
  columnCalled,
  isDataSet,
  isIndex,
  isNumeric,
  isRepetition,
  isSeedName,
  repeats,
  variety,
} from './columns.ts';
import type { Flags } from './flags.ts';
import { withJoinedSeeds } from './joined-seeds.ts';
import { firstFilled, matching, named, only } from './names.ts';
import { systemColumns } from './system-column.ts';
import { type Column, cellOf, type Table } from './table.ts';

export interface LongLayout {
  kind: 'long';
  system: Column;
  seed: Column;
  /** Those that tell apart the repeats which are to be averaged. */
  averaged: Column[];
}

export interface WideLayout {
  kind: 'wide';
  seed: Column | undefined;
  averaged: Column[];
}

type Layout = LongLayout | WideLayout;

/** Those that may hold seeds. An export often has a fixed `data_seed` too, or the same seed twice. */
function seedColumns(table: Table): Column[] {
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

/** `table` is without the `averaged` columns, which can be nothing else. */
function findLayout(table: Table, flags: Flags, typedSeed: Column | undefined, averaged: Column[]): Layout {
  const seeds = typedSeed
    ? [typedSeed]
    : firstFilled(
        () => seedColumns(table),
        () => (averaged.length > 0 ? table.columns.filter(isDataSet) : []),
      );
  const oneSeed = (candidates: Column[]): Column =>
    only(candidates, table.columns, 'which column holds the seeds that pair the runs', '--seed-column');
  const systems = systemColumns(table, flags, seeds);
  const metricIsColumn = flags.metric !== undefined && matching(table.columns, flags.metric).length > 0;
  if (systems.length === 0 && !metricIsColumn) {
    return {
      kind: 'wide',
      seed: seeds.length + averaged.length > 0 ? oneSeed(seeds) : rowLabels(table),
      averaged,
    };
  }

  const system = only(systems, table.columns, "which column names each row's system", '--system-column');
  const seed = oneSeed(
    firstFilled(
      () => seeds.filter((column) => column !== system),
      () =>
        table.columns.filter((column) => column !== system && isRepetition(column) && repeats(table, column)),
    ),
  );
  return { kind: 'long', system, seed, averaged };
}

/** The table comes back with the columns that pair its runs joined into one. */
export function layoutOf(whole: Table, flags: Flags): { table: Table; layout: Layout } {
  const typed = (names: string | string[] | undefined, flag: string): Column[] => [
    ...new Set([names ?? []].flat().map((name) => named(whole.columns, name, flag, 'column'))),
  ];
  const [seeds, averaged] = [typed(flags.seedColumn, '--seed-column'), typed(flags.average, '--average')];
  const both = seeds.find((column) => averaged.includes(column));
  if (both)
    throw new InputError(`Runs cannot be both paired on ${both.name} and averaged over it. Choose one.`);
  const { table, seed } = seeds.length > 1 ? withJoinedSeeds(whole, seeds) : { table: whole, seed: seeds[0] };
  const columns = table.columns.filter((column) => !averaged.includes(column));
  return { table, layout: findLayout({ ...table, columns }, flags, seed, averaged) };
}
