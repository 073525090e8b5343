// Refuses rows that are the steps of a run. They all share that run's luck, so as pairs they make anything significant.
import { InputError } from '#shared/util/errors';
import {
  isBookkeeping,
  isDataSet,
  isIndex,
  isNumeric,
  isRepetition,
  isSeedName,
  variety,
} from './columns.ts';
import { areLearningCurves, isSorted, mostDrift } from './curves.ts';
import { type Flags, typedSystems } from './flags.ts';
import { matching, plainName } from './names.ts';
import { type DecimalMark, numberOf } from './numbers.ts';
import {
  FEWEST_STEPS,
  inOrderOf,
  leads,
  mayCountSteps,
  mayNameCheckpoints,
  namesSteps,
  positionsIn,
  runsAlong,
  strideOf,
} from './step-columns.ts';
import { type Column, cellOf, groupRows, partsOf, quoted, type Row, type Table } from './table.ts';

/** Where one system's scores are. */
export interface Scores {
  rows: readonly Row[];
  column: Column;
  mark: DecimalMark;
}

function refusal(sign: string): InputError {
  return new InputError(
    `These rows are the steps of one run, and not separate runs: ${sign}. Steps share their run's luck, so they cannot be counted as pairs. Train each system on several seeds, and give one row for each run, with its seed and its final score. If every row really is a run of its own, add --rows-are-runs.`,
  );
}

const alongColumn = ({ name }: Column): InputError => refusal(`they follow the column ${quoted(name)}`);

/** A bare `id` may only number the rows. */
const namesRuns = (column: Column): boolean =>
  isSeedName(column.name) || (isRepetition(column) && plainName(column.name) !== 'id');

/** Whether something else tells the rows apart, so that `step` only says how long each run was. */
function hasRunLabels(table: Table, step: Column): boolean {
  const hasFewSteps = (label: Column): boolean =>
    groupRows(table.rows, [label, step]).length < FEWEST_STEPS * groupRows(table.rows, [label]).length;
  return table.columns.some((column) => {
    if (isSeedName(column.name)) return variety(table, column).distinct > 1;
    const isLabel = !leads(table, step) && !mayCountSteps(column) && !isNumeric(table, column);
    return column !== step && (namesRuns(column) || isLabel) && hasFewSteps(column);
  });
}

/** Goes by the columns alone, since a run's history seldom has the systems and seeds that reading it would ask for. */
export function refuseHistory(table: Table, flags: Flags): void {
  if (flags.rowsAreRuns) return;
  const typed = (...names: (string | string[] | undefined)[]): Column[] =>
    names.flat().flatMap((name) => (name === undefined ? [] : matching(table.columns, name)));
  const taken = typed(typedSystems(flags), flags.metric, flags.systemColumn, flags.average);
  const steps = table.columns.filter((column) => !taken.includes(column) && namesSteps(table, column));
  const seeds = typed(flags.seedColumn);
  const step =
    seeds.length > 0
      ? steps.find((column) => seeds.includes(column) && variety(table, column).distinct > 1)
      : steps.find((column) => runsAlong(table, column) && !hasRunLabels(table, column));
  if (step) throw alongColumn(step);
}

const valuesOf = ({ rows, column, mark }: Scores, order: Column | undefined): number[] =>
  (order ? inOrderOf(rows, order) : rows)
    .map((row) => numberOf(cellOf(row, column), mark) ?? Number.NaN)
    .filter(Number.isFinite);

/** Whether the scores drift along `axis`, among the rows that agree in the columns `within`. */
export const driftAlong = (systems: readonly Scores[], axis: Column, within: readonly Column[]): boolean =>
  mostDrift(
    systems.flatMap((scores) =>
      groupRows(scores.rows, within).map((rows) => valuesOf({ ...scores, rows }, axis)),
    ),
  );

/** Goes by the scores, where the names leave it open. `seed` is the column that pairs the rows. */
export function refuseCurves(
  table: Table,
  seed: Column | undefined,
  systems: readonly Scores[],
  flags: Flags,
): void {
  if (flags.rowsAreRuns) return;
  const parts = seed ? partsOf(seed) : [];
  for (const axis of parts.filter((part) => mayCountSteps(part) || mayNameCheckpoints(table, part))) {
    const within = parts.filter((part) => part !== axis);
    if (driftAlong(systems, axis, within)) throw alongColumn(axis);
  }
  if (flags.average || (seed && (seed.parts || namesRuns(seed) || !isNumeric(table, seed)))) return;

  const rows = systems[0]?.rows ?? [];
  const dataSets = table.columns.filter(isDataSet);
  const others = table.columns.filter(
    (column) => !systems.some((scores) => scores.column === column) && isNumeric(table, column),
  );
  for (const axis of others.filter(mayCountSteps)) {
    const positions = positionsIn(rows, axis);
    const isAxis = isSorted(positions) || strideOf(positions) !== undefined;
    if (isAxis && driftAlong(systems, axis, dataSets)) throw alongColumn(axis);
  }
  // Repeats on one data set are like their neighbours too.
  if (groupRows(rows, dataSets).length > 1) return;
  const sortKeys = others
    .filter((column) => column !== seed && !isIndex(column) && !isBookkeeping(column))
    .map((column) => positionsIn(rows, column))
    .filter((positions) => strideOf(positions) === undefined);
  const series = systems.map((scores) => valuesOf(scores, seed));
  if (areLearningCurves(series, sortKeys))
    throw refusal("from row to row, each system's scores follow a learning curve");
}
