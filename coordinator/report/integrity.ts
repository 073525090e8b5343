// Warnings about where a study's results came from.
import { configValues, describeConfig } from '#shared/config';
import { type Metrics, metricValue } from '#shared/metrics';
import type { Warning } from '#shared/report';
import type { Study } from '#shared/study';
import { count } from '#shared/text';
import type { RecordedRun } from './study-evidence.ts';

/** A further result of a shard, from the same study and device class as the one that counts. */
export interface Duplicate {
  countedAttemptId: string;
  agent: string;
  metrics: Metrics;
}

/** Below what float32 resolves. */
const RELATIVE_TOLERANCE = 1e-7;

const agree = (a: number, b: number): boolean =>
  Number.isFinite(a) && Number.isFinite(b)
    ? Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.max(Math.abs(a), Math.abs(b))
    : Number.isFinite(a) === Number.isFinite(b);

export function disagreements(
  study: Study,
  runs: readonly RecordedRun[],
  duplicates: readonly Duplicate[],
): Warning[] {
  const byAttempt = new Map(duplicates.length > 0 ? runs.map((run) => [run.attemptId, run]) : []);
  const clashes = duplicates.flatMap(({ countedAttemptId, agent, metrics }) => {
    const run = byAttempt.get(countedAttemptId);
    const name =
      run &&
      [study.metric, study.selectOn].find(
        (each) => !agree(metricValue(run.metrics, each), metricValue(metrics, each)),
      );
    if (!run || !name) return [];
    const shard = [run.system, describeConfig(configValues(run.config)), `seed ${run.seed}`]
      .filter(Boolean)
      .join(', ');
    return [
      `(${shard}) gave ${name} ${metricValue(run.metrics, name)} on ${run.agent} and ${metricValue(metrics, name)} on ${agent}`,
    ];
  });
  if (clashes.length === 0) return [];
  const message = `${count(clashes.length, 'repeated run')} disagreed with the first result, which counts: ${clashes[0]}. The code is not deterministic, or a machine is faulty.`;
  return [{ code: 'duplicates_disagree', message }];
}

export function struckResults(studyId: string, struck: number): Warning[] {
  if (struck === 0) return [];
  const message = `The pool's owner has struck ${count(struck, 'result')} that this report counts. "pairgrid retry ${studyId}" runs those shards again.`;
  return [{ code: 'struck_results', message }];
}
