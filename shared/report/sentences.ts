// The report's figures in plain words.
import { describeConfig } from '../model/config.ts';
import { bareName } from '../model/tasks.ts';
import type { Comparison } from '../stats/comparison.ts';
import type { Interval } from '../stats/sign-flip.ts';
import { count, formatDuration, formatNumber, formatP, formatSigned } from '../util/text.ts';
import type { AnyReport, SignatureCheck, SystemSummary } from '../wire/report.ts';

export const formatInterval = ([low, high]: Interval): string =>
  `${formatSigned(low)} to ${formatSigned(high)}`;

export const formatSeconds = (seconds: number): string =>
  seconds < 60 ? `${Number(seconds.toPrecision(3))}s` : formatDuration(seconds);

const divergedCount = (system: SystemSummary): number =>
  system.per_seed.filter((value) => value === null).length;

export function systemSentence(system: SystemSummary, metric: string): string {
  const config = describeConfig(system.best_cfg);
  const tuning = system.sweep.length > 0 ? `, the best of ${count(system.sweep.length, 'config')}` : '';
  const score =
    system.mean === null
      ? `${divergedCount(system)} of ${count(system.n, 'run')} diverged`
      : `mean ${metric} ${formatNumber(system.mean)}, std ${formatNumber(system.std)} over ${count(system.n, 'seed')}`;
  return `${system.name}${config && ` (${config}${tuning})`}: ${score}.`;
}

export const WITHHELD_REASONS = {
  seed_ignored: 'every seed gave the same result',
  identical_systems: 'both systems gave the same results',
};

export function conclusionPhrase(
  own: SystemSummary,
  reference: SystemSummary,
  { conclusion, withheld }: Comparison,
): string {
  const [idea, baseline, where] = [bareName(own), bareName(reference), own.task ? ` on ${own.task}` : ''];
  if (withheld) return `No verdict on ${idea}${where}, because ${WITHHELD_REASONS[withheld]}`;
  return {
    better: `${idea} is significantly better than ${baseline}${where}`,
    worse: `${idea} is significantly worse than ${baseline}${where}`,
    equivalent: `${idea} is equivalent to ${baseline}${where} within the margin`,
    inconclusive: `No significant difference between ${idea} and ${baseline}${where}`,
  }[conclusion];
}

export function pPhrase({ p_value, test }: Comparison, pAdjusted: number | undefined): string {
  const adjusted = pAdjusted === undefined ? '' : `, ${formatP(pAdjusted)} after Holm's correction`;
  return `p = ${formatP(p_value)}${adjusted} (${test} test)`;
}

export function verdictSentence(
  metric: string,
  [baseline, idea]: [SystemSummary, SystemSummary],
  comparison: Comparison,
  pAdjusted: number | undefined,
): string {
  const { delta_mean, ci95, idea_wins, n_pairs } = comparison;
  const interval = ci95 ? ` (95% interval ${formatInterval(ci95)})` : '';
  const figures =
    delta_mean === null
      ? `${count(divergedCount(idea), 'run')} of ${idea.name} and ${divergedCount(baseline)} of ${baseline.name} diverged`
      : `mean ${metric} ${formatNumber(idea.mean)} against ${formatNumber(baseline.mean)}, a difference of ${formatSigned(delta_mean)}${interval}`;
  const wins = `${idea.name} won ${idea_wins} of ${count(n_pairs, 'pair')}`;
  const { pairs_needed } = comparison;
  const outlook = pairs_needed
    ? ` About ${count(pairs_needed, 'pair')} would find such a difference 80% of the time.`
    : '';
  return `${conclusionPhrase(idea, baseline, comparison)}: ${figures}; ${wins}, ${pPhrase(comparison, pAdjusted)}.${outlook}`;
}

/** `idea's slope is predicted_slope ± 10%` */
export function predictionPhrase({
  system,
  metric,
  expect,
  by,
  tolerance,
}: Pick<SignatureCheck, 'system' | 'metric' | 'expect' | 'by' | 'tolerance'>): string {
  const claim = tolerance
    ? `${expect} ± ${tolerance}`
    : `${expect} than the baseline's${by ? ` by ${by}` : ''}`;
  return `${system}'s ${metric} is ${claim}`;
}

export function observationPhrase({ observed, reference, p_value, ci90 }: SignatureCheck): string {
  if (observed === null || reference === null) return 'missing or not finite on some seed';
  const means = `${formatNumber(observed)} against ${formatNumber(reference)}`;
  if (p_value !== null) return `${means}, p = ${formatP(p_value)}`;
  return ci90 ? `${means}, off by ${formatInterval(ci90)} (90%)` : `${means}, too few measurements to judge`;
}

/** Each device class, with how many of the runs it finished. */
export function devicePhrases({ runs }: Pick<AnyReport, 'runs'>): string[] {
  const counts = new Map<string, number>();
  for (const { device_class: name, resumed_from = [] } of runs) {
    const earlier = resumed_from.filter((other) => other !== name);
    const where = earlier.length > 0 ? `${name}, resumed from ${earlier.join(' and ')}` : name;
    if (where) counts.set(where, (counts.get(where) ?? 0) + 1);
  }
  return [...counts].map(([where, amount]) => `${count(amount, 'run')} on ${where}`);
}
