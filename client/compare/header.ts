// Finds the column names among the first rows, below any title or export details.
import { isSeedName } from './columns.ts';
import { isMissing, isNumber } from './numbers.ts';
import type { Row } from './table.ts';

const widthOf = ({ cells }: Row): number => cells.findLastIndex((cell) => cell !== '') + 1;

export const holdsData = (row: Row): boolean => row.cells.length > 1 && row.cells.some(isNumber);

/** Scores in a form that cannot be read, such as `87.8 pts`. They must reach the error that names them. */
const resemblesData = ({ cells }: Row): boolean =>
  2 * cells.filter((cell) => /^[^\p{L}]*(\\\w+\W*)?\d+([.,]\d|\s*[(±/%])/u.test(String(cell))).length >=
  cells.length;

function usualWidth(rows: readonly Row[]): number {
  const widths = rows.map(widthOf).sort((a, b) => a - b);
  return widths[widths.length >> 1] ?? 0;
}

/** Names differ from each other, unlike units or group labels, and there is one for each column. */
function merit({ cells }: Row): number {
  const names = new Set(cells.filter((cell) => cell !== '').map(String));
  return names.size + ([...names].some(isSeedName) ? 0.5 : 0);
}

export function findHeader(rows: readonly Row[]): Row | undefined {
  const width = usualWidth(rows.filter(holdsData));
  const isFull = (row: Row): boolean => holdsData(row) && widthOf(row) >= width;
  // A lone row with a number may be an export detail, such as "Rows,20".
  const start = rows.findIndex((row, index) => isFull(row) && holdsData(rows[index + 1] ?? row));
  const before = rows.slice(0, start < 0 ? undefined : start);
  // Names such as `0.5B` resemble data too, but nothing else that could be the header stands above them.
  const names = before.findIndex((row) => widthOf(row) >= width && merit(row) >= 2);
  const above = before.filter((row, index) => index <= names || !resemblesData(row));
  const candidates = above.filter((row) => !holdsData(row) && widthOf(row) >= width && merit(row) >= 2);
  const best = candidates.findLast((row) => candidates.every((other) => merit(other) <= merit(row)));
  // A script that appends may write its header again and again.
  if (best) return candidates.find((row) => row.cells.join() === best.cells.join());

  // Systems may be named by numbers, as in "seed,0.1,0.3".
  const [first, second] = [rows[start], rows[start + 1]];
  const labels = first?.cells.some(
    (cell, index) =>
      !isNumber(cell) && (cell === '' || !isMissing(cell)) && isNumber(second?.cells[index] ?? ''),
  );
  return labels ? first : above.findLast((row) => !holdsData(row) && merit(row) >= 2);
}
