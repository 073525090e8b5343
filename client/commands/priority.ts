import { getPriority, setPriority } from 'node:os';

/** Every process that this one starts inherits it. Only root could raise it again. */
export function lowerPriority(nice: number): void {
  if (nice > getPriority()) setPriority(nice);
}
