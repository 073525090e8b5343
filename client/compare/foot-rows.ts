// Summaries at the foot of a wide table that no label gives away.
import { mean } from '#shared/stats/summary';
import { type DecimalMark, numberOf } from './numbers.ts';
import { hasSpread, printedScore } from './printed-scores.ts';
import { SUMMARY } from './summary-rows.ts';
import { type Column, cellOf, type Row, skipRows, type Table } from './table.ts';

/** A mean may have a few more statistics below it. */
const LAST_ROWS = 4;
const FEWEST_SUMMARISED = 3;
/** A row is taken for a mean only if a run would come so close by chance less often than this. */
const COINCIDENCE = 1e-3;

/** The size of a number's last written digit. */
function precisionOf(text: string): number {
  const [, decimals = '', exponent = '0'] = /(?:[.,](\d+))?(?:e([+-]?\d+))?\s*%?$/i.exec(text) ?? [];
  return 10 ** (Number(exponent) - decimals.length);
}

/** How likely a run is to equal the sum or the mean of those above as this value does; undefined if it does not. */
function chanceOfMatch(above: readonly number[], value: number, precision: number): number | undefined {
  const equals = (expected: number): boolean =>
    Math.abs(value - expected) <= precision / 2 + 1e-9 * Math.abs(value);
  const average = mean(above);
  const isSum = equals(average * above.length);
  if (above.length < FEWEST_SUMMARISED || !(isSum || equals(average))) return undefined;
  const low = above.reduce((a, b) => Math.min(a, b));
  const high = above.reduce((a, b) => Math.max(a, b));
  const spread = high - low;
  return isSum && (value > high + spread || value < low - spread) ? 0 : Math.min(1, precision / spread);
}

/** Leaves out a total or a mean at the foot of a wide table that has no label to give it away, and what follows it. */
export function withoutUnlabelledFoot(table: Table, columns: readonly Column[], mark: DecimalMark): Table {
  const { rows } = table;
  // For each of the last rows that sums up every column so far, the chance that it does so by accident.
  const chances = new Map([...rows.keys()].slice(-LAST_ROWS).map((index) => [index, 1]));
  for (const column of columns) {
    if (chances.size === 0) return table;
    const values = rows.map((row) => numberOf(cellOf(row, column), mark) ?? Number.NaN);
    for (const [index, chance] of chances) {
      const above = values.slice(0, index).filter(Number.isFinite);
      const precision = precisionOf(printedScore(String(rows[index]?.cells[column.index])).score);
      const match = chanceOfMatch(above, values[index] ?? Number.NaN, precision);
      if (match === undefined) chances.delete(index);
      else chances.set(index, chance * match);
    }
  }
  const [foot] = [...chances].find(([, chance]) => chance < COINCIDENCE) ?? [];
  return foot === undefined ? table : skipRows(table, (_, index) => (index >= foot ? SUMMARY : undefined));
}

/** Below cells such as `87.8 ± 0.2`, leaves out last rows whose numbers have no spread and are of another size. */
export function withoutPlainFoot(table: Table, columns: readonly Column[], mark: DecimalMark): Table {
  const { rows } = table;
  const showsSpread = (row: Row): boolean => columns.some((column) => hasSpread(cellOf(row, column)));
  const foot = rows.findIndex((row) => !showsSpread(row));
  if (foot < FEWEST_SUMMARISED || rows.slice(foot).some(showsSpread)) return table;
  const sizesIn = (row: Row): number[] =>
    columns.map((column) => Math.abs(numberOf(cellOf(row, column), mark) ?? Number.NaN));
  const sizes = rows
    .slice(0, foot)
    .flatMap(sizesIn)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const [low = 0, high = 0] = [sizes[0], sizes.at(-1)];
  return skipRows(table, (row, index) =>
    index >= foot && sizesIn(row).every((size) => size < low / 2 || size > 2 * high) ? SUMMARY : undefined,
  );
}
