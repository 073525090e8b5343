// What a column's name and cells suggest that it is.
import { CONFIG_PREFIX, METRIC_PREFIX, plainName, TAG_PREFIX } from './names.ts';
import { isMissing, isNumber } from './numbers.ts';
import { type Cell, type Column, cellOf, type Table } from './table.ts';

const SAMPLE_CELLS = 200;
/** A column with more values than this does not name systems. */
const MOST_LEVELS = 1000;

const SEED = /(^|_)(seeds?|random_state)$|^seed_(id|no|number|index)$/;
const REPETITION =
  /^(fold|split|trial|run|rep|repeat|repetition|replicate|pair|subject|id)(_?(id|no|number|index))?$/;
const SYSTEM =
  /^(system|method|model|variant|algo|algorithm|arm|group|condition|treatment|approach)(_name)?$/;
const DATA_SET = /^(data_?set|data|task|benchmark|env|environment|game|problem|corpus)(_(name|id))?$/;
/** The row labels of pandas and R. */
const INDEX = /^(|#|index|rownames|unnamed:_\d+)$/;
const PROGRESS = /(^|_)(epochs?|steps?|iter|iteration|timesteps?)$/;
const BOOKKEEPING =
  /^_|^(runtime|duration|seconds|attempts|timestamp|date|created|updated|(start|end)_time)$|(^|_)id$/;

export const isSeedName = (name: string): boolean => SEED.test(plainName(name));

const nameFits =
  (pattern: RegExp) =>
  ({ name }: Column): boolean =>
    pattern.test(plainName(name));

export const isRepetition = nameFits(REPETITION);
export const isDataSet = nameFits(DATA_SET);
export const isSystemLike = nameFits(SYSTEM);
export const isIndex = nameFits(INDEX);
export const isProgress = nameFits(PROGRESS);
export const isBookkeeping = (column: Column): boolean =>
  [BOOKKEEPING, INDEX, PROGRESS, REPETITION, SEED].some((pattern) => nameFits(pattern)(column));

export const isConfig = ({ name }: Column): boolean => CONFIG_PREFIX.test(name);
export const isDeclaredMetric = ({ name }: Column): boolean => METRIC_PREFIX.test(name);
export const isTag = ({ name }: Column): boolean => TAG_PREFIX.test(name);

/** The column with this name, in any letter case. A prefixed one is the user's own, and is not meant. */
export const columnCalled = ({ columns }: Table, name: string): Column | undefined =>
  columns.find((column) => column.name.toLowerCase() === name);

export const isOwnRunsFile = (table: Table): boolean =>
  ['system', 'seed', 'phase', 'paired'].every((name) => columnCalled(table, name));

/** Whether most of its values are numbers. A stray word must not hide a column: it is an error to report. */
export function isNumeric({ rows }: Table, column: Column): boolean {
  const sample: Cell[] = [];
  for (const row of rows) {
    if (!isMissing(cellOf(row, column))) sample.push(cellOf(row, column));
    if (sample.length === SAMPLE_CELLS) break;
  }
  return sample.length > 0 && 2 * sample.filter(isNumber).length >= sample.length;
}

/** How many different values it has, and how many cells hold one. */
export function variety({ rows }: Table, column: Column): { distinct: number; filled: number } {
  const cells = rows.map((row) => cellOf(row, column)).filter((cell) => cell !== '');
  return { distinct: new Set(cells).size, filled: cells.length };
}

/** Its different values; none where there are too many for it to name systems. */
export function levelsOf({ rows }: Table, column: Column): string[] {
  const levels = new Set<Cell>();
  for (const row of rows) {
    if (levels.add(cellOf(row, column)).size > MOST_LEVELS) return [];
  }
  levels.delete('');
  return [...levels].map(String);
}

export function repeats(table: Table, column: Column): boolean {
  const { distinct, filled } = variety(table, column);
  return distinct < filled;
}
