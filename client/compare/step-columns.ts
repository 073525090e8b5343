// Columns that count the progress of training, told by their names and by how their numbers run.
import { type CheckpointName, checkpointName } from './checkpoint-names.ts';
import { isConfig, isIndex } from './columns.ts';
import { gapsOf, isSorted } from './curves.ts';
import { plainName } from './names.ts';
import { numberOf } from './numbers.ts';
import { type Cell, type Column, cellOf, type Row, type Table, textOf } from './table.ts';

/** As in `train/global_step`, `num_input_tokens_seen` or `Tokens (B)`. */
const nameOf = (units: string): RegExp =>
  new RegExp(`(^|_)(${units})(_(seen|trained|total|count|no|num|number|idx|id|index|[kmbs]))?(_?[([].*)?$`);

const STEP = nameOf(
  '(global|time|env|train)?steps?|epochs?|episodes?|tokens?|frames|updates?|checkpoint|ckpt|flops|wall_?time|relative_time',
);
/** These count steps in one file, and repeats in the next. */
const COUNT = nameOf('it|itr|iters?|iterations?|rounds?|generations?|batch|batches|samples|examples');
/** The time within a run, or else when each run started or how long it took. */
const TIME = nameOf('t|time|timestamp|runtime|elapsed|wall_?clock|secs?|seconds|minutes|hours');
/** A setting or a result, of which each run has one. */
const PER_RUN = /(^|_)(max|min|warmup|best|final|last|stop|stopped|per|baseline|idea)_/;
export const FEWEST_STEPS = 3;
/** Fewer final epochs may be neighbours by chance. */
const FEWEST_SHUFFLED = 6;

const fits = (pattern: RegExp, column: Column): boolean =>
  !isConfig(column) && pattern.test(plainName(column.name)) && !PER_RUN.test(plainName(column.name));

export const mayCountRepeats = (column: Column): boolean => fits(COUNT, column);

export const mayCountSteps = (column: Column): boolean =>
  [STEP, COUNT, TIME].some((pattern) => fits(pattern, column));

/** Also reads `checkpoint-500` and `10k`. */
const positionOf = (cell: Cell): number =>
  numberOf(cell, 'point') ??
  numberOf(cell, 'comma') ??
  checkpointName(String(cell))?.position ??
  Number(/^\D*(\d+(\.\d+)?)\D*$/.exec(String(cell))?.[1]);

export const positionsIn = (rows: readonly Row[], column: Column): number[] =>
  rows.map((row) => positionOf(cellOf(row, column))).filter(Number.isFinite);

/** The rows from the first step to the last, or as they stand where the column holds no numbers. */
export const inOrderOf = (rows: readonly Row[], column: Column): Row[] =>
  rows
    .map((row) => ({ row, position: positionOf(cellOf(row, column)) }))
    .sort((a, b) => a.position - b.position || 0)
    .map(({ row }) => row);

/** The gap between most neighbours. A log may have several rows for a step, start again, or end off the beat. */
function usualGap(positions: readonly number[]): number | undefined {
  const gaps = gapsOf(positions).filter((gap) => gap !== 0);
  const usual = gaps.toSorted((a, b) => a - b)[gaps.length >> 1] ?? 0;
  const alike = gaps.filter((gap) => Math.abs(gap - usual) <= 0.02 * Math.abs(usual));
  return 3 * alike.length > 2 * gaps.length ? Math.abs(usual) : undefined;
}

/** Undefined unless the numbers are evenly spaced. */
export function strideOf(positions: readonly number[]): number | undefined {
  const { size } = new Set(positions);
  if (size < FEWEST_STEPS) return undefined;
  const mayBeShuffled = size === positions.length && size >= FEWEST_SHUFFLED;
  return usualGap(positions) ?? (mayBeShuffled ? usualGap(positions.toSorted((a, b) => a - b)) : undefined);
}

export const leads = ({ columns }: Table, column: Column): boolean =>
  columns.every((other) => other.index >= column.index || isIndex(other));

/** Empty unless most of the first labels are checkpoints' names. `last.ckpt` may be among them. */
function checkpointsIn({ rows }: Table, column: Column): CheckpointName[] {
  const namesIn = (some: readonly Row[]): CheckpointName[] =>
    some.flatMap((row) => checkpointName(textOf(row, column)) ?? []);
  const first = rows.slice(0, 2 * FEWEST_STEPS);
  return 2 * namesIn(first).length > first.length ? namesIn(rows) : [];
}

/** Unlike `seed1/checkpoint-500` and `seed2/checkpoint-600`, which are a run each. */
function areOfOneRun(names: readonly CheckpointName[]): boolean {
  const byStem = new Map<string, Set<number>>();
  for (const { stem, position } of names) byStem.set(stem, (byStem.get(stem) ?? new Set()).add(position));
  return byStem.size === 1 || [...byStem.values()].some(({ size }) => size >= FEWEST_STEPS);
}

/** As `model_1.pth` and `model_2.pth` may be, or may not. */
export const mayNameCheckpoints = (table: Table, column: Column): boolean =>
  areOfOneRun(checkpointsIn(table, column));

/** Whether, if it varies, it counts steps whatever the scores look like. */
export function namesSteps(table: Table, column: Column): boolean {
  const names = checkpointsIn(table, column);
  if (names.length > 0 && !areOfOneRun(names)) return false;
  if (fits(STEP, column) || names.some(({ isWorded }) => isWorded)) return true;
  if (names.length === 0 && !fits(COUNT, column) && !(fits(TIME, column) && leads(table, column)))
    return false;
  // Repeats are numbered one by one.
  return (strideOf(positionsIn(table.rows, column)) ?? 1) !== 1;
}

/** Whether it runs along the table, unlike a column that gives each run's last step. */
export function runsAlong(table: Table, column: Column): boolean {
  const positions = positionsIn(table.rows, column);
  if (strideOf(positions) !== undefined) return true;
  return leads(table, column) && isSorted(positions) && new Set(positions).size >= FEWEST_STEPS;
}
