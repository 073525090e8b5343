// Whether scores, in the order of their rows, are points on a curve. Independent runs owe nothing to their neighbours.
import { mean } from '#shared/stats/summary';

/** Shorter series rise or fall by chance too often. */
const FEWEST_TO_DRIFT = 5;
const FEWEST_FOR_SHAPE = 8;
/** In standard deviations of what chance gives: about 1 in 100, and 1 in 1,000. */
const LIKELY = 2.58;
const PLAIN = 3.1;
/** A rank correlation that is a trend even in the shortest series. */
const STEADY = 0.94;
/** How many times further a learning curve moves in its first third than in its last. */
const FLATTENING = 2;
/** Along a smooth curve each gap is within these shares of the one before. In sorted scores a third are. */
const SMOOTH = { least: 0.3, most: 1.25, byChance: 1 / 3 };

export const gapsOf = (values: readonly number[]): number[] =>
  values.slice(1).map((value, index) => value - (values[index] ?? value));

export function isSorted(values: readonly number[]): boolean {
  const gaps = gapsOf(values);
  return gaps.some((gap) => gap > 0) !== gaps.some((gap) => gap < 0);
}

/** Centred on 0 and scaled to a mean square of 1. Equal values share a rank. */
function standardRanks(values: readonly number[]): number[] {
  const [first, last] = [new Map<number, number>(), new Map<number, number>()];
  for (const [rank, value] of values.toSorted((a, b) => a - b).entries()) {
    if (!first.has(value)) first.set(value, rank);
    last.set(value, rank);
  }
  const ranks = values.map((value) => (first.get(value) ?? 0) + (last.get(value) ?? 0) - values.length + 1);
  const scale = Math.sqrt(mean(ranks.map((rank) => rank ** 2))) || 1;
  return ranks.map((rank) => rank / scale);
}

/** The rank correlation of each value with the one before it, in standard deviations of chance. */
function persistence(values: readonly number[]): number {
  const ranks = standardRanks(values);
  const jumps = gapsOf(ranks).reduce((sum, gap) => sum + gap ** 2, 0);
  return jumps === 0 ? 0 : (1 - jumps / (2 * ranks.length)) * Math.sqrt(ranks.length + 1);
}

/** Enough of a trend to settle that a column such as `iteration` counts steps, and not repeats. */
function drifts(values: readonly number[]): boolean {
  if (values.length < FEWEST_TO_DRIFT) return false;
  const places = standardRanks([...values.keys()]);
  const trend = Math.abs(mean(standardRanks(values).map((rank, index) => rank * (places[index] ?? 0))));
  return trend > STEADY || trend * Math.sqrt(values.length - 1) > LIKELY || persistence(values) > LIKELY;
}

export const mostDrift = (series: readonly number[][]): boolean =>
  3 * series.filter(drifts).length > 2 * series.length;

function flattens(values: readonly number[]): boolean {
  // Means of several values, so that noise on a plateau is not taken for movement.
  const width = Math.ceil(values.length / 10);
  const levelAt = (share: number): number => {
    const start = Math.round(share * (values.length - width));
    return mean(values.slice(start, start + width));
  };
  return Math.abs(levelAt(1 / 3) - levelAt(0)) > FLATTENING * Math.abs(levelAt(1) - levelAt(2 / 3));
}

/** Whether it starts more evenly than sorted scores do. Later on, noise may be all that moves a curve. */
function isSmooth(values: readonly number[]): boolean {
  const gaps = gapsOf(values);
  let even = 0;
  return gaps.slice(1).some((gap, index) => {
    const share = gap / (gaps[index] ?? 0);
    if (share > SMOOTH.least && share < SMOOTH.most) even++;
    const tried = index + 1;
    const spread = Math.sqrt(tried * SMOOTH.byChance * (1 - SMOOTH.byChance));
    return even >= 0.75 * tried && even - tried * SMOOTH.byChance > PLAIN * spread;
  });
}

/**
 * For rows that nothing labels. Runs that were sorted by a score follow each other too, so where the order could
 * come from sorting, by a system or by one of `sortKeys`, the curves must also be smooth.
 */
export function areLearningCurves(series: readonly number[][], sortKeys: readonly number[][]): boolean {
  if (!series.every((values) => values.length >= FEWEST_FOR_SHAPE && flattens(values))) return false;
  if (series.every(isSmooth)) return true;
  const [baseline = [], idea = []] = series;
  const sums = baseline.map((_, index) => mean(series.map((values) => values[index] ?? 0)));
  const differences = baseline.map((value, index) => value - (idea[index] ?? 0));
  if ([...series, sums, differences, ...sortKeys].some(isSorted)) return false;
  return series.every((values) => persistence(values) > PLAIN);
}
