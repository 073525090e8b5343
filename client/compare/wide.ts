// A table with a column per system, in which each row is a pair.
import type { Run, Seed } from '#shared/wire/report';
import { isBookkeeping, isIndex, isNumeric } from './columns.ts';
import type { Flags } from './flags.ts';
import { matching } from './names.ts';
import { withoutRepeats } from './repeats.ts';
import { bareRun, type Results, UNNAMED_METRIC } from './results.ts';
import { seedOf } from './seeds.ts';
import { skippedRows } from './skipped.ts';
import { withoutLabelledRows, withoutUnlabelledFoot } from './summary-rows.ts';
import { chooseSystems, isBaselineName, namesOf } from './systems.ts';
import { type Column, cellOf, type Table } from './table.ts';
import { valueReader } from './values.ts';

function systemColumns(table: Table, seed: Column | undefined, flags: Flags): Column[] {
  const others = table.columns.filter((column) => column !== seed);
  const typed = [flags.baseline ?? [], flags.idea ?? []].flat().flatMap((name) => matching(others, name));
  return others.filter(
    (column) =>
      typed.includes(column) ||
      isBaselineName(column.name) ||
      (!isBookkeeping(column) && isNumeric(table, column)),
  );
}

export function readWide(whole: Table, seed: Column | undefined, flags: Flags): Results {
  const systems = chooseSystems(systemColumns(whole, seed, flags), flags);
  const labels = whole.columns.filter(
    (column) => column !== seed && (column.index === 0 || isIndex(column) || systems.includes(column)),
  );
  let table = withoutLabelledRows(whole, seed, labels);
  const { mark, read } = valueReader(table, systems, flags.decimal);
  // A real seed shows a row to be a run. An index does not, since pandas numbers an appended mean too.
  table = withoutUnlabelledFoot(table, seed && !isIndex(seed) ? [seed, ...systems] : systems, mark);
  if (seed) table = withoutRepeats(table, (row) => `seed ${seedOf(cellOf(row, seed))}`);

  const runs: Run[] = [];
  const gaps: Seed[] = [];
  for (const column of systems) {
    for (const [index, row] of table.rows.entries()) {
      const rowSeed = seedOf(cellOf(row, seed)) ?? index;
      const value = read(row, column);
      if (value === undefined) gaps.push(rowSeed);
      else runs.push(bareRun(column.name, rowSeed, flags.metric ?? UNNAMED_METRIC, value));
    }
  }
  const { rows, unit } = table;
  return {
    systems: namesOf(systems),
    metric: flags.metric,
    runs,
    gaps,
    placeOfSeed: seed ? undefined : (index) => `${unit} ${rows[Number(index)]?.at}`,
    seedColumn: seed?.name || undefined,
    warnings: skippedRows(table),
  };
}
