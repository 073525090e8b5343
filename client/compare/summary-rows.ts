// Rows that describe the runs, such as a total or a mean, and so must never count as one.
import { mean } from '#shared/stats/summary';
import { type DecimalMark, numberOf } from './numbers.ts';
import { seedOf } from './seeds.ts';
import { type Column, cellOf, type Row, skipRows, type Table, textOf } from './table.ts';

const SUMMARY = 'a summary of other rows';
const LABEL =
  /^((grand |sub)?totals?|sum|means?|avg|average|median|overall|all|summary|count|min|max|minimum|maximum|sd|sem|std(ev|dev|err)?|variance|standard (deviation|error)|(25|50|75)%)([.:]|\s*[(±+/].*| dev\.?)?$/i;
/** A mean may have a few more statistics below it. */
const LAST_ROWS = 4;
const FEWEST_SUMMARISED = 3;
/** A row is taken for a mean only if a run would come so close by chance less often than this. */
const COINCIDENCE = 1e-3;

/**
 * Leaves out rows with a label such as "Mean" or with no usable seed. Outside the seed column a label counts
 * only if it appears once, since `mean` and `max` may well be the systems.
 */
export function withoutLabelledRows(
  table: Table,
  seed: Column | undefined,
  labels: readonly Column[],
): Table {
  const labelled = new Set<Row>();
  for (const column of labels) {
    const rowsByLabel = new Map<string, Row | undefined>();
    for (const row of table.rows) {
      const text = textOf(row, column);
      if (LABEL.test(text) && !text.endsWith('%'))
        rowsByLabel.set(text, rowsByLabel.has(text) ? undefined : row);
    }
    for (const row of rowsByLabel.values()) if (row) labelled.add(row);
  }
  if (!seed) return skipRows(table, (row) => (labelled.has(row) ? SUMMARY : undefined));

  const seeds = table.rows.map((row) => seedOf(cellOf(row, seed)));
  const areNumbers = 2 * seeds.filter((value) => typeof value === 'number').length > seeds.length;
  return skipRows(table, (row, index) => {
    const value = seeds[index];
    if (labelled.has(row) || (typeof value === 'string' && LABEL.test(value))) return SUMMARY;
    if (value === undefined) return 'no seed';
    // This catches "Mittelwert" and "moyenne" too.
    return areNumbers && typeof value === 'string' && /\p{L}/u.test(value)
      ? 'a word where the seeds are numbers'
      : undefined;
  });
}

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
      const precision = precisionOf(String(rows[index]?.cells[column.index]));
      const match = chanceOfMatch(above, values[index] ?? Number.NaN, precision);
      if (match === undefined) chances.delete(index);
      else chances.set(index, chance * match);
    }
  }
  const [foot] = [...chances].find(([, chance]) => chance < COINCIDENCE) ?? [];
  return foot === undefined ? table : skipRows(table, (_, index) => (index >= foot ? SUMMARY : undefined));
}
