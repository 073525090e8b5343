// A table with a column per system, in which each row is a pair.
import type { Seed } from '#shared/wire/report';
import { averagedRuns, type RowRun, repeatOf } from './averages.ts';
import { isBookkeeping, isIndex, isNumeric } from './columns.ts';
import { type Flags, typedSystems } from './flags.ts';
import { withoutPlainFoot, withoutUnlabelledFoot } from './foot-rows.ts';
import { sharedUnitNotes } from './joined-seeds.ts';
import type { WideLayout } from './layout.ts';
import { matching, plainName } from './names.ts';
import { isNotFinite } from './numbers.ts';
import { withoutRepeats } from './repeats.ts';
import { bareRun, type Results, UNNAMED_METRIC } from './results.ts';
import { seedOf } from './seeds.ts';
import { skippedRows } from './skipped.ts';
import { isExitCode } from './state-columns.ts';
import { refuseCurves } from './steps.ts';
import { withoutLabelledRows } from './summary-rows.ts';
import { chooseSystems, isBaselineName, namesOf } from './systems.ts';
import { type Column, cellOf, partsOf, type Table } from './table.ts';
import { withoutUnfinished } from './unfinished.ts';
import { valueReader } from './values.ts';

function systemColumns(table: Table, { seed, averaged }: WideLayout, flags: Flags): Column[] {
  const others = table.columns.filter((column) => column !== seed && !averaged.includes(column));
  const typed = typedSystems(flags).flatMap((name) => matching(others, name));
  return others.filter(
    (column) =>
      typed.includes(column) ||
      isBaselineName(column.name) ||
      (!isBookkeeping(column) && !isExitCode(column) && isNumeric(table, column)),
  );
}

/** The system that a column such as `idea_status` is about. */
const ownerOf = (column: Column, systems: readonly Column[]): Column | undefined =>
  systems
    .filter((system) => system !== column && plainName(column.name).startsWith(`${plainName(system.name)}_`))
    .sort((a, b) => b.name.length - a.name.length)[0];

export function readWide(whole: Table, layout: WideLayout, flags: Flags): Results {
  const { seed, averaged } = layout;
  const candidates = systemColumns(whole, layout, flags);
  const systems = chooseSystems(candidates, flags);
  const labels = whole.columns.filter(
    (column) => column !== seed && (column.index === 0 || isIndex(column) || systems.includes(column)),
  );
  const ofOthers = whole.columns.filter(
    (column) => !systems.includes(ownerOf(column, candidates) ?? systems[0]),
  );
  const sifted = withoutUnfinished(
    withoutLabelledRows(whole, seed, labels, averaged),
    {
      used: [...systems, ...ofOthers, ...averaged, ...(seed ? [seed] : [])],
      hasDiverged: (row) => systems.some((column) => isNotFinite(cellOf(row, column))),
    },
    flags,
  );
  let { table } = sifted;
  const { mark, read, notes } = valueReader(table, systems, flags.decimal);
  table = withoutPlainFoot(table, systems, mark);
  // A real seed shows a row to be a run. An index does not, since pandas numbers an appended mean too.
  table = withoutUnlabelledFoot(table, seed && !isIndex(seed) ? [seed, ...systems] : systems, mark);
  const scores = systems.map((column) => ({ rows: table.rows, column, mark }));
  if (seed) {
    table = withoutRepeats(
      table,
      { seed, systems: scores },
      (row) => `seed ${seedOf(cellOf(row, seed))}${repeatOf(row, averaged)}`,
    );
  }
  refuseCurves(table, seed, scores, flags);

  const metric = flags.metric ?? UNNAMED_METRIC;
  const runs: RowRun[] = [];
  const gaps: Seed[] = [];
  for (const column of systems) {
    for (const [index, row] of table.rows.entries()) {
      const rowSeed = seedOf(cellOf(row, seed)) ?? index;
      const value = read(row, column);
      if (value === undefined) gaps.push(rowSeed);
      else runs.push({ row, run: bareRun(column.name, rowSeed, metric, value) });
    }
  }
  const means = averagedRuns(runs, averaged, metric);
  const { rows, unit } = table;
  return {
    systems: namesOf(systems),
    metric: flags.metric,
    runs: means.runs,
    gaps,
    placeOfSeed: seed ? undefined : (index) => `${unit} ${rows[Number(index)]?.at}`,
    seedColumn: seed?.name ? partsOf(seed).map(({ name }) => name) : undefined,
    warnings: skippedRows(table),
    notes: [...sifted.notes, ...notes, ...means.notes, ...sharedUnitNotes(table, seed)],
  };
}
