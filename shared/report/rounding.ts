// Whether the metric was printed with too few digits for the differences seen.
import { bothFinite } from '../stats/comparison.ts';
import type { Pair } from '../stats/sign-flip.ts';
import { isConstant } from '../stats/summary.ts';
import type { GuardCheck, Warning } from '../wire/report.ts';

/** In units of the last digit. Seeds move a larger value by more than that digit. */
const SMALL_VALUE = 200;
/** In the same units, the widest that differences may be for rounding to hide much of them. */
const NEAR = 2.5;
const LEAST_TIES = 0.25;

export interface Printed {
  metric: string;
  resolution: number | undefined;
}

/** A whole number is a count, and `0.5` is how a language prints an exact value. Only an accuracy is rounded that far. */
const roundingOf = ({ metric, resolution }: Printed): number | undefined =>
  resolution !== undefined && (resolution < 0.05 || /(^|[^a-z])acc/i.test(metric)) ? resolution : undefined;

/** Whether rounding alone could well make every seed print this value. */
export const hasFewDigits = (printed: Printed, value: number): boolean =>
  Math.abs(value) < SMALL_VALUE * (roundingOf(printed) ?? 0);

export function isTooCoarse(printed: Printed, all: readonly Pair[]): boolean {
  const unit = roundingOf(printed);
  const pairs = all.filter(bothFinite);
  const [first] = pairs;
  if (unit === undefined || !first || pairs.length < 2) return false;
  const areNear = (a: number, b: number): boolean => Math.abs(a - b) < NEAR * unit;
  if (!pairs.every(({ baseline, idea }) => areNear(baseline, idea))) return false;
  if (isConstant(pairs.map(({ baseline }) => baseline)) && isConstant(pairs.map(({ idea }) => idea)))
    return hasFewDigits(printed, first.baseline);
  const ties = pairs.filter(({ baseline, idea }) => baseline === idea).length;
  // Systems that agree on every seed, while the seeds differ widely, are the same system.
  if (ties === pairs.length) return pairs.every(({ baseline }) => areNear(baseline, first.baseline));
  // Rounding never turns a pair round, so it costs a verdict only by making ties.
  return ties >= LEAST_TIES * pairs.length;
}

export const MORE_DIGITS = 'more digits, or read it from a file with "metrics_from"';

export const roundedMetric = ({ metric, resolution }: Printed, purpose: string): Warning => ({
  code: 'rounded_metric',
  message: `${metric} is printed only to the nearest ${Number(resolution?.toPrecision(1))}, which is too coarse to ${purpose}. Print ${MORE_DIGITS}.`,
});

/** Rounding can make a guard's metric look constant, and so exact, where the digits that were lost would decide it. */
export function roundedGuard(
  { metric, goal, allowed, ci95 }: GuardCheck,
  resolution: number | undefined,
): Warning[] {
  const printed = { metric, resolution };
  if (!allowed || !ci95 || ci95[0] !== ci95[1]) return [];
  const worseBy = goal === 'minimize' ? ci95[0] : -ci95[0];
  return Math.abs(worseBy - allowed) < (roundingOf(printed) ?? 0)
    ? [roundedMetric(printed, 'judge its guard')]
    : [];
}
