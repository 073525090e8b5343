// Seeds as files write them, and their order.
import type { Seed } from '#shared/wire/report';
import { isMissing } from './numbers.ts';
import type { Cell } from './table.ts';

/** `7`, `07` and `7.0` are one seed. Digits that a number cannot hold stay text, so that no two seeds merge. */
export function seedOf(cell: Cell): Seed | undefined {
  if (typeof cell === 'number') return cell;
  if (/^\d{1,15}$/.test(cell)) return Number(cell);
  if (isMissing(cell) || /^nan$/i.test(cell)) return undefined;
  const text = cell.normalize('NFKC');
  const whole =
    /^([+-]?\d+)([.,]0{1,2})?$/.exec(text)?.[1] ?? (/^\d(\.\d+)?e\+\d+$/i.test(text) ? text : undefined);
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : text;
}

const naturalOrder = new Intl.Collator('en', { numeric: true });

/** Numbers, then text with `run2` before `run10`. */
export function bySeed(a: Seed, b: Seed): number {
  if (typeof a === 'number') return typeof b === 'number' ? a - b : -1;
  return typeof b === 'number' ? 1 : naturalOrder.compare(a, b) || (a < b ? -1 : Number(a > b));
}
