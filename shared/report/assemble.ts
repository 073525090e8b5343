// Evidence in, report.json out.

import { formatAmount } from '../model/amount.ts';
import { metricValue } from '../model/metrics.ts';
import { bareName, baselineOf } from '../model/tasks.ts';
import { withoutRepeats } from '../plan/design-warnings.ts';
import { ignoresSeed } from '../plan/judge.ts';
import { checkSignature, signatureMetrics } from '../plan/signature.ts';
import { finiteOrNull } from '../stats/comparison.ts';
import { mean, populationSd } from '../stats/summary.ts';
import type { MechanismSignature, Report, Runs, SeedSummary, SystemSummary } from '../wire/report.ts';
import { censusOf, computeOf } from './census.ts';
import { compareIdeas, pairedScoresOf, rankOf, scoresOf } from './comparisons.ts';
import { environmentFindings } from './environments.ts';
import type { Arm, Evidence } from './evidence.ts';
import { rateDifferences } from './learning-rates.ts';
import { predictionPhrase, systemSentence, verdictSentence } from './sentences.ts';
import { runWarnings } from './warnings.ts';

const PRACTICAL_VERDICTS = {
  better: 'helps',
  worse: 'harms',
  equivalent: 'no_effect',
  inconclusive: 'inconclusive',
} as const;

function seedSummary(scores: number[]): SeedSummary {
  return {
    mean: finiteOrNull(mean(scores)),
    std: scores.every(Number.isFinite) ? populationSd(scores) : null,
    per_seed: scores.map(finiteOrNull),
    n: scores.length,
  };
}

function mechanismSignature(evidence: Evidence): MechanismSignature | null {
  const { question, systems: arms, looks } = evidence;
  const { signature, about } = question;
  if (signature.length === 0) return null;
  const checks = signature.map((check) => {
    const own = arms.find((arm) => arm.name === check.system) ?? arms[0];
    const baseline = baselineOf(evidence, own);
    // Copies of one pair are one pair here too.
    const length = [own, baseline].every((arm) => ignoresSeed(pairedScoresOf(evidence, arm))) ? 1 : undefined;
    return checkSignature(
      check,
      own.paired.slice(0, length),
      baseline.paired.slice(0, length),
      length ? undefined : looks,
    );
  });
  const row = (arm: Arm): Record<string, number | null> =>
    Object.fromEntries(
      signatureMetrics(signature, arm.name, arm === baselineOf(evidence, arm)).map((name) => [
        name,
        finiteOrNull(mean(arm.paired.map((metrics) => metricValue(metrics, name)))),
      ]),
    );
  return {
    prediction: about.prediction ?? checks.map(predictionPhrase).join('; '),
    confirmed: checks.every((check) => check.confirmed),
    rows: Object.fromEntries(arms.map((arm) => [arm.name, row(arm)])),
    checks,
  };
}

export function assembleReport<Held extends Runs>(evidence: Evidence<Held>): Report<Held> {
  const { question, systems } = evidence;
  const [baseline] = systems;
  const { about, metric, goal } = question;
  const judged = compareIdeas(evidence);
  const [first] = judged;
  if (!first) throw new Error('A report needs an idea.');

  const several = judged.length > 1;
  const seedsOf = (arm: Arm): SeedSummary => seedSummary(scoresOf(evidence, arm));
  const summaryOf = (arm: Arm): SystemSummary => ({
    name: arm.name,
    ...(arm.task && { task: arm.task }),
    ...(arm.code && { code: arm.code }),
    ...seedsOf(arm),
    ...arm.tuning,
  });
  const census = censusOf(evidence.runs);
  const signature = mechanismSignature(evidence);
  const found = evidence.environments && environmentFindings(evidence.environments, evidence);
  const warnings = withoutRepeats([
    ...judged.flatMap((idea) => idea.warnings),
    ...evidence.warnings,
    ...(found?.warnings ?? []),
    ...runWarnings(evidence, census),
  ]);
  const verdicts = judged.map(({ baseline, idea, comparison, pAdjusted }) =>
    verdictSentence(
      metric,
      [summaryOf(baseline), summaryOf(idea)],
      comparison,
      several ? pAdjusted : undefined,
    ),
  );
  if (signature) verdicts.push(`The signature is ${signature.confirmed ? '' : 'not '}confirmed.`);
  const scope = about.limitations ?? 'The verdict covers this code, data and grid only.';

  return {
    report_version: 1,
    name: question.name,
    metric,
    goal,
    margin: question.margin ? formatAmount(question.margin) : null,
    worked: first.comparison.system_worked,
    verdict: verdicts.join(' '),
    metrics: {
      baseline: systemSentence(summaryOf(baseline), metric),
      idea: systemSentence(summaryOf(first.idea), metric),
    },
    how_to_run: about.howToRun,
    files: about.files,
    limitations: [scope, ...warnings.map((warning) => warning.message)].join(' '),
    warnings,
    bench_report: {
      bench_version: 1,
      track: about.track,
      model: about.model ?? null,
      metric_direction: goal === 'minimize' ? 'lower is better' : 'higher is better',
      n_seeds: baseline.paired.length,
      baseline: { ...baseline.tuning, full: seedsOf(baseline) },
      idea: { ...seedsOf(first.idea), ...first.idea.tuning },
      comparison: first.comparison,
      mechanism_signature: signature,
      custom_track: { name: about.track, file: about.files[0] ?? null, domain: about.domain ?? null },
      protocol: evidence.protocol,
    },
    ...(several && {
      comparisons: judged.map(({ idea, comparison, pAdjusted }) => ({
        system: bareName(idea),
        task: idea.task ?? about.track,
        ...comparison,
        p_adjusted: pAdjusted,
        rank: rankOf(evidence, judged, idea),
      })),
    }),
    systems: systems.map(summaryOf),
    by_learning_rate: rateDifferences(evidence),
    compute: computeOf(
      census,
      systems.map(({ name }) => name),
    ),
    environments: found?.environments ?? {},
    package_differences: found?.package_differences ?? [],
    system_verdict: first.comparison.system_worked ? 'worked' : 'failed',
    practical_verdict: PRACTICAL_VERDICTS[first.comparison.conclusion],
    mechanism_ok: signature && (signature.confirmed ? 1 : 0),
    system_judged: true,
    provenance: evidence.provenance,
    runs: evidence.runs,
  };
}
