// Holds each idea against the baseline, and withholds a verdict that the runs cannot support.

import { metricValue } from '../model/metrics.ts';
import { comparisonsOf } from '../model/tasks.ts';
import { hasDiverged } from '../plan/selection.ts';
import {
  areIdentical,
  type Comparison,
  drawVerdict,
  type PairedStatistics,
  pairedStatistics,
  withinMargin,
  withPairsNeeded,
} from '../stats/comparison.ts';
import { holm } from '../stats/holm.ts';
import type { Pair } from '../stats/sign-flip.ts';
import { mean } from '../stats/summary.ts';
import type { Warning } from '../wire/report.ts';
import type { Arm, Evidence } from './evidence.ts';

/** The part of the evidence that decides a verdict. */
type Scored = Pick<Evidence, 'systems' | 'looks'> & {
  question: Pick<Evidence['question'], 'metric' | 'selectOn' | 'goal' | 'margin'>;
};

export interface Judged {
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

export function ignoresSeed({ question }: Scored, { paired }: Arm): boolean {
  const isConstant = (name: string): boolean => {
    const first = metricValue(paired[0] ?? {}, name);
    return Number.isFinite(first) && paired.every((metrics) => metricValue(metrics, name) === first);
  };
  return paired.length > 1 && isConstant(question.metric) && isConstant(question.selectOn);
}

function seedIgnored(metric: string, arms: Arm[], consequence: string): Warning {
  const names = arms.map((arm) => arm.name).join(' and ');
  const message = `Every seed gave the same ${metric} for ${names}${consequence}. Check that the code uses its seed.`;
  return { code: 'seed_ignored', message };
}

function measure(
  evidence: Scored,
  baseline: Arm,
  idea: Arm,
): { statistics: PairedStatistics; warnings: Warning[]; withheld: Comparison['withheld'] } {
  const { question, looks } = evidence;
  const baselineScores = scoresOf(evidence, baseline);
  const pairs: Pair[] = scoresOf(evidence, idea).map((score, index) => ({
    idea: score,
    baseline: baselineScores[index] ?? Number.NaN,
  }));
  let statistics = pairedStatistics(pairs, question.goal, looks);
  const warnings: Warning[] = [];

  const constant = [baseline, idea].filter((arm) => ignoresSeed(evidence, arm));
  if (constant.length === 2) {
    // Copies of one pair are one pair, and would otherwise pass for a clean sweep.
    statistics = { ...statistics, p_value: 1, ci95: null, mde: null, mde_rel_pct: null, mde80: null };
    warnings.push(
      seedIgnored(question.metric, constant, ', so the pairs count as one and there is no verdict'),
    );
  } else if (constant.length === 1) {
    warnings.push(seedIgnored(question.metric, constant, ''));
  }

  const identical = areIdentical(pairs);
  if (identical) {
    const message = `${idea.name} and ${baseline.name} gave the same ${question.metric} on every seed. Check that the code uses its system, or a config key in which they differ.`;
    warnings.push({ code: 'identical_systems', message });
  }
  const copies = constant.length === 2 ? 'seed_ignored' : undefined;
  return { statistics, warnings, withheld: identical ? 'identical_systems' : copies };
}

export function judgeIdeas(evidence: Scored): Judged[] {
  const { goal, margin } = evidence.question;
  const measured = comparisonsOf(evidence).map(({ baseline, idea }) => ({
    baseline,
    idea,
    ...measure(evidence, baseline, idea),
  }));
  const adjusted = holm(measured.map(({ statistics }) => statistics.p_value));

  return measured.map(({ baseline, idea, statistics, warnings, withheld }, index) => {
    const pAdjusted = adjusted[index] ?? 1;
    const small = !withheld && withinMargin(statistics, margin, mean(scoresOf(evidence, baseline)));
    const verdict = drawVerdict(statistics, goal, pAdjusted, small);
    if (small && verdict.conclusion !== 'equivalent') {
      const message = `The difference for ${idea.name} is significant, but its whole interval lies within the margin, so it is too small to matter.`;
      warnings.push({ code: 'within_margin', message });
    }
    return {
      baseline,
      idea,
      comparison: withPairsNeeded(
        { ...statistics, ...verdict, ...(withheld && { withheld }) },
        measured.length,
      ),
      pAdjusted,
      warnings,
    };
  });
}

/** As tuning ranks configs: the fewest diverged runs, then the best mean. Equals share a rank. */
export function rankOf(evidence: Scored, judged: readonly Judged[], arm: Arm): number {
  const sign = evidence.question.goal === 'minimize' ? 1 : -1;
  const standing = (idea: Arm): [number, number] => {
    const finite = scoresOf(evidence, idea).filter(Number.isFinite);
    return [-finite.length, sign * mean(finite)];
  };
  const own = standing(arm);
  const rivals = judged.filter(({ idea }) => idea.task === arm.task).map(({ idea }) => standing(idea));
  return 1 + rivals.filter(([lost, score]) => lost < own[0] || (lost === own[0] && score < own[1])).length;
}
