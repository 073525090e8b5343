// Each idea against its baseline on metrics other than the study's own: its guards, and all that the runs reported.
import { formatAmount } from '../model/amount.ts';
import { keysOf } from '../model/config.ts';
import { goalOfName } from '../model/goal.ts';
import { measuredName } from '../model/metrics.ts';
import type { GuardJudgement } from '../plan/guards.ts';
import { hasDiverged, type Scoring } from '../plan/scores.ts';
import { bothFinite, finiteOrNull } from '../stats/comparison.ts';
import { criticalEffect } from '../stats/power.ts';
import type { Interval, Pair } from '../stats/sign-flip.ts';
import { mean, sampleSd } from '../stats/summary.ts';
import type { GuardCheck, MetricDifference } from '../wire/report.ts';
import type { Arm } from './evidence.ts';

type Means = Pick<MetricDifference, 'baseline' | 'idea' | 'difference' | 'n_pairs'>;

const differencesOf = (pairs: readonly Pair[]): number[] =>
  pairs.map(({ baseline, idea }) => idea - baseline);

const meansOf = (pairs: readonly Pair[]): Means => ({
  baseline: finiteOrNull(mean(pairs.map(({ baseline }) => baseline))),
  idea: finiteOrNull(mean(pairs.map(({ idea }) => idea))),
  difference: finiteOrNull(mean(differencesOf(pairs))),
  n_pairs: pairs.length,
});

export const guardCheck = (
  system: string,
  { guard, pairs, allowed, interval, held }: GuardJudgement,
): GuardCheck => ({
  metric: guard.metric,
  system,
  goal: guard.goal,
  within: formatAmount(guard.within),
  allowed: finiteOrNull(allowed),
  ...meansOf(pairs),
  ci95: interval,
  held,
});

/** Student's, because inverting the sign-flip test for each of a thousand metrics would take minutes. */
function tInterval(pairs: readonly Pair[], criticalAt: Map<number, number>): Interval | null {
  if (pairs.length < 2) return null;
  const differences = differencesOf(pairs);
  const critical = criticalAt.get(pairs.length) ?? criticalEffect(pairs.length);
  criticalAt.set(pairs.length, critical);
  const reach = (critical * sampleSd(differences)) / Math.sqrt(pairs.length);
  const interval: Interval = [mean(differences) - reach, mean(differences) + reach];
  return interval.every(Number.isFinite) ? interval : null;
}

/** `judged` has the intervals that the report gives elsewhere. Those metrics come first, and then the ones that look like scores. */
export function exploratoryMetrics(
  scoring: Scoring,
  baseline: Arm,
  idea: Arm,
  judged: readonly Pick<MetricDifference, 'metric' | 'ci95'>[],
): MetricDifference[] {
  const [theirs = [], own = []] = [baseline, idea].map(({ paired }) =>
    paired.map((metrics) => (hasDiverged(scoring, metrics) ? {} : metrics)),
  );
  const reported = keysOf([...baseline.paired, ...idea.paired]);
  const names = Object.fromEntries(reported.map((name) => [name, true]));
  const intervals = new Map(judged.map(({ metric, ci95 }) => [measuredName(names, metric), ci95]));
  const rankOf = (name: string): number => (intervals.has(name) ? 0 : goalOfName(name) ? 1 : 2);
  const ranks = reported.map(rankOf);
  const ordered = [0, 1, 2].flatMap((rank) => reported.filter((_, index) => ranks[index] === rank));
  const criticalAt = new Map<number, number>();
  return ordered.map((metric) => {
    const all = theirs.map((metrics, index) => ({
      baseline: metrics[metric] ?? Number.NaN,
      idea: own[index]?.[metric] ?? Number.NaN,
    }));
    const pairs = all.filter(bothFinite);
    const alone = (side: keyof Pair): number | null =>
      finiteOrNull(mean(all.map((pair) => pair[side]).filter(Number.isFinite)));
    return {
      metric,
      system: idea.name,
      ...meansOf(pairs),
      ...(pairs.length === 0 && { baseline: alone('baseline'), idea: alone('idea') }),
      ci95: intervals.has(metric) ? (intervals.get(metric) ?? null) : tInterval(pairs, criticalAt),
    };
  });
}
