// One paired comparison, with every field of the report's `comparison`.
import { type Amount, absoluteAmount } from '../model/amount.ts';
import type { Looks } from '../model/study.ts';
import type { Goal } from '../model/study-keys.ts';
import { ALPHA, criticalEffect, detectableEffect, pairsNeeded } from './power.ts';
import { lookSizes, SequentialTest } from './sequential.ts';
import { type Interval, isTie, type Pair, signFlipTest } from './sign-flip.ts';
import { signTest } from './sign-test.ts';
import { mean, sampleSd } from './summary.ts';

/** What the pairs show, before a verdict is drawn. Differences are idea − baseline. */
export interface PairedStatistics {
  delta_mean: number | null;
  idea_wins: number;
  idea_losses: number;
  n_pairs: number;
  per_seed_diffs: (number | null)[];
  p_value: number;
  ci95: Interval | null;
  mde: number | null;
  mde_rel_pct: number | null;
  mde80: number | null;
  test: 'sign-flip' | 'sign' | 'sequential';
  /** Of a sequential test: the pairs at each look so far, and the most that it could have taken. */
  looks?: number[];
  max_pairs?: number;
}

export type Conclusion = 'better' | 'worse' | 'equivalent' | 'inconclusive';

export interface Verdict {
  verdict: 'idea better (significant)' | 'idea worse (significant)' | 'no significant difference';
  system_worked: boolean;
  conclusion: Conclusion;
  /** Present where the runs cannot support any verdict: the warning that says why. */
  withheld?: 'seed_ignored' | 'identical_systems';
}

export interface Comparison extends PairedStatistics, Verdict {
  /** Where it is inconclusive, the pairs that would find the observed difference 80% of the time. Null if no study could. */
  pairs_needed?: number | null;
}

export const finiteOrNull = (value: number): number | null => (Number.isFinite(value) ? value : null);

export const bothFinite = (pair: Pair): boolean =>
  Number.isFinite(pair.baseline) && Number.isFinite(pair.idea);

const favours = (difference: number, goal: Goal): boolean =>
  goal === 'minimize' ? difference < 0 : difference > 0;

/** Who won a pair. A diverged run loses to a finite one and ties with another diverged one. */
export function winnerOf(pair: Pair, goal: Goal): 'idea' | 'baseline' | 'tie' {
  if (bothFinite(pair)) {
    if (isTie(pair)) return 'tie';
    return favours(pair.idea - pair.baseline, goal) ? 'idea' : 'baseline';
  }
  if (Number.isFinite(pair.idea)) return 'idea';
  return Number.isFinite(pair.baseline) ? 'baseline' : 'tie';
}

export const areIdentical = (pairs: readonly Pair[]): boolean =>
  pairs.some(bothFinite) && pairs.every((pair) => Object.is(pair.baseline, pair.idea));

const WINS = { idea: 1, tie: 0, baseline: -1 };

export const sequentialTest = (pairs: readonly Pair[], goal: Goal, looks: Looks): SequentialTest =>
  new SequentialTest(
    pairs,
    looks,
    pairs.map((pair) => WINS[winnerOf(pair, goal)]),
  );

/** Of finite pairs, allowing for `looks` if there were any. */
export function testPairs(
  pairs: readonly Pair[],
  looks: Looks | undefined,
  alpha: number = ALPHA,
): ReturnType<typeof signFlipTest> {
  if (!looks) return signFlipTest(pairs, alpha);
  const test = new SequentialTest(pairs, looks);
  return { pValue: test.pValue(), interval: test.interval(alpha) };
}

/** The statistics of one or more pairs. A value that is not finite is a diverged run. */
export function pairedStatistics(pairs: readonly Pair[], goal: Goal, looks?: Looks): PairedStatistics {
  const winners = pairs.map((pair) => winnerOf(pair, goal));
  const wins = winners.filter((winner) => winner === 'idea').length;
  const losses = winners.filter((winner) => winner === 'baseline').length;
  const differences = pairs.map((pair) => pair.idea - pair.baseline);
  const counts = {
    idea_wins: wins,
    idea_losses: losses,
    n_pairs: pairs.length,
    per_seed_diffs: differences.map(finiteOrNull),
  };
  const noSpread = { ci95: null, mde: null, mde_rel_pct: null, mde80: null };
  const sequential = looks && {
    test: 'sequential' as const,
    looks: lookSizes(looks, pairs.length),
    max_pairs: looks.most,
  };
  if (!pairs.every(bothFinite)) {
    const p_value = looks ? sequentialTest(pairs, goal, looks).pValue() : signTest(wins, losses);
    return { delta_mean: null, ...counts, p_value, ...noSpread, test: 'sign', ...sequential };
  }

  const test = testPairs(pairs, looks);
  const tested = { delta_mean: mean(differences), ...counts, p_value: test.pValue };
  if (pairs.length === 1) return { ...tested, ...noSpread, test: 'sign-flip', ...sequential };

  const standardError = sampleSd(differences) / Math.sqrt(pairs.length);
  const mde = criticalEffect(pairs.length) * standardError;
  return {
    ...tested,
    ci95: test.interval,
    mde,
    mde_rel_pct: finiteOrNull((100 * mde) / Math.abs(mean(pairs.map((pair) => pair.baseline)))),
    mde80: detectableEffect(pairs.length, 0.8) * standardError,
    test: 'sign-flip',
    ...sequential,
  };
}

/** Whether the whole interval lies within the margin, which in percent is of the baseline's mean. */
export function withinMargin(
  { ci95 }: Pick<PairedStatistics, 'ci95'>,
  margin: Amount | undefined,
  baselineMean: number,
): boolean {
  if (!ci95 || !margin) return false;
  return ci95.every((end) => Math.abs(end) <= absoluteAmount(margin, baselineMean));
}

/** The verdict at `pValue`, which with several ideas is the adjusted one. */
export function drawVerdict(
  statistics: PairedStatistics,
  goal: Goal,
  pValue: number,
  equivalent = false,
): Verdict {
  if (pValue >= ALPHA) {
    const conclusion = equivalent ? 'equivalent' : 'inconclusive';
    return { verdict: 'no significant difference', system_worked: false, conclusion };
  }
  const { delta_mean, idea_wins, idea_losses } = statistics;
  const better = delta_mean === null ? idea_wins > idea_losses : favours(delta_mean, goal);
  return better
    ? { verdict: 'idea better (significant)', system_worked: true, conclusion: 'better' }
    : { verdict: 'idea worse (significant)', system_worked: false, conclusion: 'worse' };
}

/** With `pairs_needed`, where that has a meaning. */
export function withPairsNeeded(comparison: Comparison, comparisons: number): Comparison {
  const { conclusion, withheld, delta_mean, per_seed_diffs, n_pairs } = comparison;
  if (conclusion !== 'inconclusive' || withheld || delta_mean === null || n_pairs < 2) return comparison;
  return {
    ...comparison,
    pairs_needed: pairsNeeded(delta_mean / sampleSd(per_seed_diffs as number[]), 0.8, comparisons),
  };
}
