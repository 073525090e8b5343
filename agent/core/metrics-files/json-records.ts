// Finds the records in a JSON document: its single values, its lists of records, and its columns of numbers.
import type { FileRecord } from './parser.ts';
import { type Row, RowReader, valueOfText } from './rows.ts';

const DEEPEST = 32;
/** A list with such a name runs over something other than time. */
const NOT_A_SERIES = /per[_ ](?!epoch|step|iter|episode)|class(?!if)|fold|seeds|confusion|shape|sizes|betas/i;

type Series = [index: number, item: unknown][];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isWord = (item: unknown): boolean => typeof item === 'string' && valueOfText(item) === 'text';

/** A list's items, or those of an object whose keys count, as pandas writes a column. */
function seriesOf(value: unknown, isRoot = false): Series | undefined {
  if (Array.isArray(value)) return [...value.entries()];
  const entries = isObject(value) ? Object.entries(value) : [];
  const first = entries[0]?.[0] === '1' ? 1 : 0;
  const counts = entries.every(([key], index) =>
    isRoot ? /^\d+$/.test(key) : key === String(first + index),
  );
  return counts && entries.length > 0 ? entries.map(([key, item]) => [Number(key), item]) : undefined;
}

/** A nested key is named by its path, joined with spaces as it is in printed output. */
export function rowOf(
  object: unknown,
  isLeaf = (_value: unknown): boolean => false,
  prefix = '',
  depth = 0,
): Row {
  if (!isObject(object) || depth > DEEPEST) return [];
  return Object.entries(object).flatMap(([key, value]): Row => {
    if (isObject(value) && !isLeaf(value)) return rowOf(value, isLeaf, `${prefix}${key} `, depth + 1);
    return [[prefix + key, value]];
  });
}

function* recordsOfList(items: Series, rows: RowReader, isKeyed: boolean): Iterable<FileRecord> {
  for (const [index, item] of items)
    yield* rows.read(rowOf(item), `record ${index + 1}`, isKeyed ? index : undefined);
}

/** Columns of one length are read side by side, so that one of them can count the steps. */
function* recordsOfColumns(
  columns: [name: string, items: Series][],
  newRows: () => RowReader,
): Iterable<FileRecord> {
  for (const length of new Set(columns.map(([, items]) => items.length))) {
    const alike = columns.filter(([, items]) => items.length === length);
    const rows = newRows();
    for (const [at, [index]] of alike[0]?.[1].entries() ?? []) {
      const row: Row = alike.map(([name, items]) => [name, items[at]?.[1]]);
      yield* rows.read(row, `item ${at + 1}`, index);
    }
  }
}

/** `rows` reads the single values, which may be the first of many lines. The reader of each list is added to `lists`. */
export function* recordsOfDocument(root: unknown, rows: RowReader, lists: RowReader[]): Iterable<FileRecord> {
  const newRows = (prefix = ''): RowReader => {
    const reader = new RowReader(prefix);
    lists.push(reader);
    return reader;
  };
  const list = seriesOf(root, true);
  if (list) return yield* recordsOfList(list, rows, !Array.isArray(root));
  const single: Row = [];
  const columns: [string, Series][] = [];
  for (const [name, value] of rowOf(root, (each) => seriesOf(each) !== undefined)) {
    const items = seriesOf(value);
    if (!items || NOT_A_SERIES.test(name)) single.push(...rowOf({ [name]: value }));
    else if (items.some(([, item]) => isObject(item)))
      yield* recordsOfList(items, newRows(`${name} `), !Array.isArray(value));
    // A list with words in it is a setting, such as a network's layers.
    else if (!items.some(([, item]) => isWord(item))) columns.push([name, items]);
  }
  yield* recordsOfColumns(columns, newRows);
  yield* rows.read(single, 'it');
}
