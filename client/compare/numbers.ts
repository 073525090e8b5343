// One cell as a number, however a program or a spreadsheet wrote it.
import type { Cell } from './table.ts';

export type DecimalMark = 'point' | 'comma';

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d+)?$/;
const NOT_FINITE = /^[+-]?(nan|inf|infinity|∞)$/i;
const MISSING = /^(|#?n\/a|na|<na>|null|none|[-–—]+)$/i;
/** What Python prints for a scalar that was never turned into a float. */
const WRAPPED = /^(?:tensor|array|(?:np|numpy)\.float\d+)\(([^,()]+)(?:,.*)?\)$/;

export const isMissing = (cell: Cell): boolean => typeof cell === 'string' && MISSING.test(cell);

const swapMarks = (text: string): string => text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'));

/** Undefined where the cell is no number under that mark. `93.1%` is 93.1. */
export function numberOf(cell: Cell, mark: DecimalMark): number | undefined {
  if (typeof cell === 'number') return cell;
  if (mark === 'point' && PLAIN.test(cell)) return Number(cell);
  const bare = (WRAPPED.exec(cell)?.[1] ?? cell).normalize('NFKC').replace(/[−–]/g, '-').replace(/ ?%$/, '');
  const text = mark === 'comma' ? swapMarks(bare) : bare;
  if (PLAIN.test(text)) return Number(text);
  if (GROUPED.test(text)) return Number(text.replace(/[, '’]/g, ''));
  return NOT_FINITE.test(text) ? Number.NaN : undefined;
}

export const isNumber = (cell: Cell): boolean =>
  (numberOf(cell, 'point') ?? numberOf(cell, 'comma')) !== undefined;
