// A table with a row per run: a tracker's export, a script's log or our own runs.csv.
import type { Run, Seed } from '#shared/wire/report';
import { averagedRuns, repeatOf } from './averages.ts';
import { isOwnRunsFile } from './columns.ts';
import type { Flags } from './flags.ts';
import { sharedUnitNotes } from './joined-seeds.ts';
import type { LongLayout } from './layout.ts';
import { metricColumn } from './metric-column.ts';
import { isNotFinite } from './numbers.ts';
import { withoutRepeats } from './repeats.ts';
import { bareRun, type Results } from './results.ts';
import { detailReader, flagReader, keyOf } from './run-details.ts';
import { seedOf } from './seeds.ts';
import { skippedRows } from './skipped.ts';
import { refuseCurves } from './steps.ts';
import { withoutLabelledRows } from './summary-rows.ts';
import { listedSystems } from './system-names.ts';
import { chooseSystems, namesOf } from './systems.ts';
import { cellOf, partsOf, type Row, skipRows, type Table } from './table.ts';
import { withoutUnfinished } from './unfinished.ts';
import { valueReader } from './values.ts';

export function readLong(whole: Table, layout: LongLayout, flags: Flags): Results {
  const { system, seed, averaged } = layout;
  const isOwn = isOwnRunsFile(whole);
  const labels = whole.columns.filter(
    (column) => column === system || (column.index === 0 && column !== seed),
  );
  let table = withoutLabelledRows(whole, seed, labels, averaged);
  table = skipRows(table, (row) => (cellOf(row, system) === '' ? 'no system' : undefined));

  const listed = listedSystems(table, system, seed);
  const systems = chooseSystems(listed, flags, isOwn ? {} : undefined);
  const systemOf = new Map<Row, string>();
  for (const { name, rows } of systems) for (const row of rows) systemOf.set(row, name);
  table = { ...table, rows: table.rows.filter((row) => systemOf.has(row)) };

  const metric = metricColumn(table, layout, flags.metric, isOwn);
  const isPaired = isOwn ? flagReader(table, 'paired', false) : () => true;
  const isMarkedDiverged = flagReader(table, 'diverged', false);
  const isNotReached = isOwn ? flagReader(table, 'not_reached', false) : () => false;
  const sifted = withoutUnfinished(
    table,
    {
      // In our own file, a column called `status` is one of the study's metrics.
      used: isOwn ? table.columns : [system, seed, metric, ...averaged],
      system,
      hasDiverged: (row) => isMarkedDiverged(row) || isNotFinite(cellOf(row, metric)),
    },
    flags,
  );
  table = sifted.table;
  const { mark, read, notes } = valueReader(table, [metric], flags.decimal);
  const scores = systems.map(({ name }) => ({
    rows: table.rows.filter((row) => systemOf.get(row) === name),
    column: metric,
    mark,
  }));
  const withDetails = detailReader(table, [system, seed, metric], mark);
  const metricName = keyOf(metric);

  const gaps: Seed[] = [];
  const runOf = new Map<Row, Run>();
  for (const row of table.rows) {
    const rowSeed = seedOf(cellOf(row, seed)) ?? '';
    const hasDiverged = isMarkedDiverged(row) || sifted.diverged.has(row);
    const value = read(row, metric) ?? (hasDiverged ? Number.NaN : undefined);
    if (value === undefined) {
      if (isPaired(row)) gaps.push(rowSeed);
      continue;
    }
    const run = bareRun(systemOf.get(row) ?? '', rowSeed, metricName, value);
    run.paired = isPaired(row);
    if (isNotReached(row)) run.not_reached = true;
    run.diverged = hasDiverged || (run.diverged && !run.not_reached);
    runOf.set(row, withDetails(row, run));
  }
  table = withoutRepeats(table, { seed, systems: scores }, (row) => {
    const run = runOf.get(row);
    return run?.paired ? `${run.system}, seed ${run.seed}${repeatOf(row, averaged)}` : undefined;
  });
  refuseCurves(table, seed, scores, flags);
  const rowRuns = table.rows.flatMap((row) => {
    const run = runOf.get(row);
    return run ? [{ row, run }] : [];
  });
  const means = averagedRuns(rowRuns, averaged, metricName);

  return {
    systems: namesOf(systems),
    metric: metricName,
    runs: means.runs,
    otherSystems: listed.filter((other) => !systems.includes(other)).map(({ name }) => name),
    gaps,
    systemColumn: system.name,
    seedColumn: partsOf(seed).map(({ name }) => name),
    warnings: skippedRows(table),
    notes: [...sifted.notes, ...notes, ...means.notes, ...(isOwn ? [] : sharedUnitNotes(table, seed))],
  };
}
