// Two rows for the same run: harmless if they are copies, and otherwise a choice that only the user can make.
import { InputError } from '#shared/util/errors';
import { shellLine } from '#shared/util/text';
import { isConfig, isDataSet, isIndex, isRepetition, isSeedName } from './columns.ts';
import { listedNames } from './names.ts';
import { mayCountRepeats, namesSteps } from './step-columns.ts';
import { driftAlong, type Scores } from './steps.ts';
import { type Column, cellOf, partsOf, type Row, skipRows, type Table } from './table.ts';

const SETTING =
  /(^|[^a-z])(lr|learning.?rate|batch.?size|weight.?decay|wd|dropout|momentum|warmup)($|[^a-z])/i;

export interface Compared {
  seed: Column;
  systems: readonly Scores[];
}

const flagged = (flag: string, columns: readonly Column[]): string =>
  shellLine(columns.flatMap(({ name }) => [flag, name]));

/** Averaging comes first: repeats share their data set, so as pairs they overstate what is known about any other. */
function repeatAdvice(units: readonly Column[], repeats: readonly Column[]): string {
  const unit = listedNames(units);
  return `To make one pair for each ${unit} from the mean of its repeats, give ${flagged('--seed-column', units)} ${flagged('--average', repeats)}. To pair every repeat, give ${flagged('--seed-column', [...units, ...repeats])}; that verdict holds only for these values of ${unit}, whose repeats are not independent.`;
}

function likelyCause(table: Table, differing: readonly Column[], { seed, systems }: Compared): string {
  const differ = (columns: readonly Column[]): string => `They differ in ${listedNames(columns)}`;
  const isRepeat = (column: Column): boolean =>
    isSeedName(column.name) || isRepetition(column) || mayCountRepeats(column);
  const settings = differing.filter(
    (column) => !isRepeat(column) && !isDataSet(column) && (isConfig(column) || SETTING.test(column.name)),
  );
  const dataSets = differing.filter(isDataSet);
  if (dataSets.length > 0)
    return `${differ(dataSets)}, so each was run several times. ${repeatAdvice(dataSets, partsOf(seed))}`;
  if (settings.length > 0)
    return `${differ(settings)}, so this looks like a sweep. Keep only each system's chosen config.`;

  // An id differs between any two rows, and so shows nothing.
  const repeats = differing.filter((column) => isRepeat(column) && !/(^|[^a-z])id$/i.test(column.name));
  const steps = differing.filter(
    (column) => namesSteps(table, column) || (mayCountRepeats(column) && driftAlong(systems, column, [seed])),
  );
  const others = repeats.filter((column) => !steps.includes(column));
  if (others.length > 0 && others.length === repeats.length)
    return `${differ(others)}, so these look like repeats. ${repeatAdvice(partsOf(seed), others)}`;
  if (steps.length > 0)
    return `${differ(steps)}, so this looks like one row per epoch or step. Steps are not separate runs: keep only each run's final row.`;
  return `${differ(differing)}. That may be a sweep, a rerun or one row per epoch: keep one row for each. If they are repeats, name the column that tells them apart with --average.`;
}

/** Leaves out exact repeats. `runOf` describes a row's run, such as `idea, seed 3`, or exempts the row. */
export function withoutRepeats(
  table: Table,
  compared: Compared,
  runOf: (row: Row) => string | undefined,
): Table {
  const columns = table.columns.filter((column) => !isIndex(column));
  const firsts = new Map<string, Row>();
  return skipRows(table, (row) => {
    const run = runOf(row);
    if (run === undefined) return undefined;
    const first = firsts.get(run);
    if (!first) {
      firsts.set(run, row);
      return undefined;
    }
    const differing = columns.filter((column) => cellOf(first, column) !== cellOf(row, column));
    if (differing.length === 0) return 'an exact repeat';
    throw new InputError(
      `There are two rows for ${run}: ${table.unit}s ${first.at} and ${row.at}. ${likelyCause(table, differing, compared)}`,
    );
  });
}
