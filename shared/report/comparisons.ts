// Each idea's judgement, as the report's `comparison` and its warnings.

import { metricValue } from '../model/metrics.ts';
import { comparisonsOf } from '../model/tasks.ts';
import { adjustedPValues, ignoresSeed, type Judgement, judge, type PairedScores } from '../plan/judge.ts';
import { hasDiverged } from '../plan/selection.ts';
import { type Comparison, pairedStatistics, verdictOf, withPairsNeeded } from '../stats/comparison.ts';
import { mean } from '../stats/summary.ts';
import type { Warning } from '../wire/report.ts';
import type { Arm, Evidence } from './evidence.ts';

/** The part of the evidence that decides a verdict. */
type Scored = Pick<Evidence, 'systems' | 'looks'> & {
  question: Pick<Evidence['question'], 'metric' | 'selectOn' | 'goal' | 'margin'>;
};

export interface Compared {
  baseline: Arm;
  idea: Arm;
  comparison: Comparison;
  pAdjusted: number;
  warnings: Warning[];
}

/** An arm's metric in seed order, with NaN for a diverged run. */
export const scoresOf = ({ question }: Scored, arm: Arm): number[] =>
  arm.paired.map((metrics) =>
    hasDiverged(question, metrics) ? Number.NaN : metricValue(metrics, question.metric),
  );

export const pairedScoresOf = (evidence: Scored, arm: Arm): PairedScores => ({
  scores: scoresOf(evidence, arm),
  selectScores: arm.paired.map((metrics) => metricValue(metrics, evidence.question.selectOn)),
});

function warningsOf(evidence: Scored, baseline: Arm, idea: Arm, judgement: Judgement): Warning[] {
  const { metric } = evidence.question;
  const warnings: Warning[] = [];
  const constant = [baseline, idea].filter((arm) => ignoresSeed(pairedScoresOf(evidence, arm)));
  if (constant.length > 0) {
    const names = constant.map((arm) => arm.name).join(' and ');
    const consequence = judgement.test.areCopies ? ', so the pairs count as one and there is no verdict' : '';
    const message = `Every seed gave the same ${metric} for ${names}${consequence}. Check that the code uses its seed.`;
    warnings.push({ code: 'seed_ignored', message });
  }
  if (judgement.withheld === 'identical_systems') {
    const message = `${idea.name} and ${baseline.name} gave the same ${metric} on every seed. Check that the code uses its system, or a config key in which they differ.`;
    warnings.push({ code: 'identical_systems', message });
  }
  if (judgement.isSmall && judgement.conclusion !== 'equivalent') {
    const message = `The difference for ${idea.name} is significant, but its whole interval lies within the margin, so it is too small to matter.`;
    warnings.push({ code: 'within_margin', message });
  }
  return warnings;
}

export function compareIdeas(evidence: Scored): Compared[] {
  const comparisons = comparisonsOf(evidence);
  const judgements = [
    ...judge(
      { ...evidence.question, looks: evidence.looks },
      comparisons.map(({ baseline, idea }) => ({
        baseline: pairedScoresOf(evidence, baseline),
        idea: pairedScoresOf(evidence, idea),
      })),
    ),
  ];
  const adjusted = adjustedPValues(judgements);
  return comparisons.map(({ baseline, idea }, index) => {
    const judgement = judgements[index] as Judgement;
    const { test, conclusion, withheld } = judgement;
    const comparison = { ...pairedStatistics(test), ...verdictOf(conclusion), ...(withheld && { withheld }) };
    return {
      baseline,
      idea,
      comparison: withPairsNeeded(comparison, comparisons.length),
      pAdjusted: adjusted[index] ?? 1,
      warnings: warningsOf(evidence, baseline, idea, judgement),
    };
  });
}

/** As tuning ranks configs: the fewest diverged runs, then the best mean. Equals share a rank. */
export function rankOf(evidence: Scored, judged: readonly Compared[], arm: Arm): number {
  const sign = evidence.question.goal === 'minimize' ? 1 : -1;
  const standing = (idea: Arm): [number, number] => {
    const finite = scoresOf(evidence, idea).filter(Number.isFinite);
    return [-finite.length, sign * mean(finite)];
  };
  const own = standing(arm);
  const rivals = judged.filter(({ idea }) => idea.task === arm.task).map(({ idea }) => standing(idea));
  return 1 + rivals.filter(([lost, score]) => lost < own[0] || (lost === own[0] && score < own[1])).length;
}
