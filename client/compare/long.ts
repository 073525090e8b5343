// A table with a row per run: a tracker's export, a script's log or our own runs.csv.
import type { Run, Seed } from '#shared/wire/report';
import { columnCalled } from './columns.ts';
import type { Flags } from './flags.ts';
import { metricColumn } from './metric-column.ts';
import { withoutRepeats } from './repeats.ts';
import { bareRun, type Results } from './results.ts';
import { detailReader, flagReader, isOwnRunsFile, keyOf } from './run-details.ts';
import { seedOf } from './seeds.ts';
import { skippedRows } from './skipped.ts';
import { withoutLabelledRows } from './summary-rows.ts';
import { listedSystems } from './system-names.ts';
import { chooseSystems, namesOf } from './systems.ts';
import { type Column, cellOf, type Row, skipRows, type Table, textOf } from './table.ts';
import { valueReader } from './values.ts';

/** The states, in W&B and MLflow, of a run whose last logged value is not its result. */
const UNFINISHED = /^(crashed|failed|killed|running|scheduled|pending|preempted)$/i;

export function readLong(whole: Table, columns: { system: Column; seed: Column }, flags: Flags): Results {
  const { system, seed } = columns;
  const isOwn = isOwnRunsFile(whole);
  const labels = whole.columns.filter(
    (column) => column === system || (column.index === 0 && column !== seed),
  );
  let table = withoutLabelledRows(whole, seed, labels);
  table = skipRows(table, (row) => (cellOf(row, system) === '' ? 'no system' : undefined));

  const listed = listedSystems(table, system, seed);
  const systems = chooseSystems(listed, flags, isOwn ? {} : undefined);
  const systemOf = new Map<Row, string>();
  for (const { name, rows } of systems) for (const row of rows) systemOf.set(row, name);
  table = { ...table, rows: table.rows.filter((row) => systemOf.has(row)) };

  const metric = metricColumn(table, columns, flags.metric, isOwn);
  const { mark, read } = valueReader(table, [metric], flags.decimal);
  const isPaired = isOwn ? flagReader(table, 'paired', false) : () => true;
  const hasDiverged = flagReader(table, 'diverged', false);
  const state = isOwn ? undefined : (columnCalled(table, 'state') ?? columnCalled(table, 'status'));
  const withDetails = detailReader(table, [system, seed, metric], mark);
  const metricName = keyOf(metric);

  const gaps: Seed[] = [];
  const runOf = new Map<Row, Run>();
  table = skipRows(table, (row) => {
    const rowSeed = seedOf(cellOf(row, seed)) ?? '';
    const value = read(row, metric) ?? (hasDiverged(row) ? Number.NaN : undefined);
    if (value === undefined) {
      if (isPaired(row)) gaps.push(rowSeed);
      return undefined;
    }
    const run = bareRun(systemOf.get(row) ?? '', rowSeed, metricName, value);
    run.paired = isPaired(row);
    run.diverged ||= hasDiverged(row);
    if (!run.diverged && UNFINISHED.test(textOf(row, state))) return 'a run that did not finish';
    runOf.set(row, withDetails(row, run));
    return undefined;
  });
  table = withoutRepeats(table, (row) => {
    const run = runOf.get(row);
    return run?.paired ? `${run.system}, seed ${run.seed}` : undefined;
  });

  return {
    systems: namesOf(systems),
    metric: metricName,
    runs: table.rows.map((row) => runOf.get(row)).filter((run) => run !== undefined),
    otherSystems: listed.filter((other) => !systems.includes(other)).map(({ name }) => name),
    gaps,
    systemColumn: system.name,
    seedColumn: seed.name,
    warnings: skippedRows(table),
  };
}
