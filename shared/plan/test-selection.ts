// The ways in which a study lets test data choose what is then scored on it.
import { couldMean } from '../model/metrics.ts';
import { readingOfStudy, type Study } from '../model/study.ts';
import type { Goal } from '../model/study-keys.ts';
import type { Warning } from '../wire/report.ts';
import { derivationOf } from './scores.ts';
import { isTuned } from './selection.ts';
import { isTimeName } from './time-names.ts';

const isTestMetric = (name: string): boolean => /(^|[^a-z])test/i.test(name) && !isTimeName(name);

function bestStep(study: Study, { metric, goal }: { metric: string; goal: Goal }): string[] {
  const reading = readingOfStudy(study);
  const derivation = derivationOf(reading, metric);
  const effect = 'so the scores are optimistic, and more so for a noisier system';
  if (derivation)
    return derivation.kind === 'atBest' && isTestMetric(derivation.by)
      ? [
          `${metric} is taken where ${derivation.by}, a test metric, is best, ${effect}. Set its at_best to a validation metric.`,
        ]
      : [];
  const best = goal === 'minimize' ? 'min' : 'max';
  const isBest = Object.entries(reading.reduce).some(
    ([name, how]) => how === best && couldMean(name, metric),
  );
  if (!isBest || !isTestMetric(metric)) return [];
  const by = isTestMetric(study.selectOn) || study.selectOn === metric ? 'VALIDATION_METRIC' : study.selectOn;
  return [
    `${metric}, a test metric, counts at its best step, ${effect}. Judge the step that validation picks, with "derive: { test_at_best: { value: ${metric}, at_best: ${by} } }" and "metric: test_at_best".`,
  ];
}

export function selectedOnTest(study: Study): Warning[] {
  const { systems, selectOn, guards = [] } = study;
  const derivation = derivationOf(readingOfStudy(study), selectOn);
  const tuning =
    systems.some(isTuned) && isTestMetric(derivation?.of ?? selectOn)
      ? [
          `Configs are chosen on ${selectOn}, a test metric, so the scores are optimistic. Set select_on to a validation metric.`,
        ]
      : [];
  return [...tuning, ...[study, ...guards].flatMap((judged) => bestStep(study, judged))].map((message) => ({
    code: 'selected_on_test',
    message,
  }));
}
