// Warnings about where a study's results came from.
import { type Config, configValues, describeConfig } from '#shared/config';
import { type Metrics, metricValue } from '#shared/metrics';
import type { Warning } from '#shared/report';
import { neededMetrics, type Study } from '#shared/study';
import { count } from '#shared/text';

/** A further result of a shard, from the same study and device class as the one that counts. */
export interface Duplicate {
  system: string;
  config: Config;
  seed: number;
  firstAgent: string;
  firstMetrics: Metrics;
  agent: string;
  metrics: Metrics;
}

/** Below what float32 resolves. */
const RELATIVE_TOLERANCE = 1e-7;

const agree = (a: number, b: number): boolean =>
  Number.isFinite(a) && Number.isFinite(b)
    ? Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.max(Math.abs(a), Math.abs(b))
    : Number.isFinite(a) === Number.isFinite(b);

export function disagreements(study: Study, duplicates: readonly Duplicate[]): Warning[] {
  const clashes = duplicates.flatMap(({ system, config, seed, firstAgent, firstMetrics, agent, metrics }) => {
    const name = neededMetrics(study).find(
      (each) => !agree(metricValue(firstMetrics, each), metricValue(metrics, each)),
    );
    if (!name) return [];
    const shard = [system, describeConfig(configValues(config)), `seed ${seed}`].filter(Boolean).join(', ');
    return [
      `(${shard}) gave ${name} ${metricValue(firstMetrics, name)} on ${firstAgent} and ${metricValue(metrics, name)} on ${agent}`,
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

export function peeking(
  { seeds, rerunOf }: Study,
  earlier: { id: string; pairs: number } | undefined,
): Warning[] {
  if (!earlier || rerunOf || earlier.pairs >= seeds.length) return [];
  const message = `Study ${earlier.id} had already judged ${earlier.pairs} of these ${count(seeds.length, 'pair')}. Adding seeds after seeing a verdict is peeking: this p does not allow for that look, so it is too small. Confirm on seeds that have not been seen, with "max_seeds" set from the start.`;
  return [{ code: 'peeking', message }];
}
