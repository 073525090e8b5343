// One cell as a number or a truth value, however a program or a spreadsheet wrote it.
import { printedScore } from './printed-scores.ts';
import type { Cell } from './table.ts';

export type DecimalMark = 'point' | 'comma';

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d+)?$/;
const NOT_FINITE = /^[+-]?(nan|inf|infinity|∞)$/i;
const MISSING = /^(|#?n\/a|na|<na>|null|none|[-–—]+)$/i;
/** What Python prints for a scalar that was never turned into a float. */
const WRAPPED = /^(?:tensor|array|(?:np|numpy)\.float\d+)\(([^,()]+)(?:,.*)?\)$/;

/** As programs write them, and as a spreadsheet in German, French or Spanish saves them again. */
const TRUE = /^(true|t|yes|y|1|1[.,]0|wahr|vrai|verdadero)$/i;
const FALSE = /^(false|f|no|n|0|0[.,]0|falsch|faux|falso)$/i;

export const truthOf = (text: string): boolean | undefined =>
  TRUE.test(text) || (FALSE.test(text) ? false : undefined);

export const isMissing = (cell: Cell): boolean => typeof cell === 'string' && MISSING.test(cell);

const swapMarks = (text: string): string => text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'));

/** Undefined where the cell is no number under that mark. `93.1%` is 93.1, and so is `93.1 ± 0.2`. */
export function numberOf(cell: Cell, mark: DecimalMark): number | undefined {
  if (typeof cell === 'number') return cell;
  if (mark === 'point' && PLAIN.test(cell)) return Number(cell);
  // Normalising would make a footnote's raised digit one of the number's own.
  if (/\p{No}/u.test(cell)) return undefined;
  const { score } = printedScore(WRAPPED.exec(cell)?.[1] ?? cell);
  const bare = score.normalize('NFKC').replace(/[−–]/g, '-').replace(/ ?%$/, '');
  const text = mark === 'comma' ? swapMarks(bare) : bare;
  if (PLAIN.test(text)) return Number(text);
  if (GROUPED.test(text)) return Number(text.replace(/[, '’]/g, ''));
  return NOT_FINITE.test(text) ? Number.NaN : undefined;
}

export const isNotFinite = (cell: Cell): boolean => !Number.isFinite(numberOf(cell, 'point') ?? 0);

export const isNumber = (cell: Cell): boolean =>
  (numberOf(cell, 'point') ?? numberOf(cell, 'comma')) !== undefined;
