// A file's runs as the metrics that a study would have held, and the rules by which those are scored.
import { type Metrics, measuredName } from '#shared/model/metrics';
import { type Derivation, NOT_REACHED } from '#shared/model/reading';
import type { Scoring } from '#shared/plan/scores';
import type { Run } from '#shared/wire/report';
import type { Results } from './results.ts';

/** A file does not say how a metric was derived. Scoring asks only whether it was, and from what. */
const derivedFrom = (of: string): Derivation => ({ kind: 'at', of, at: 0, unit: 'steps' });

export function scoringOf({ study, runs }: Results, metric: string): Scoring {
  const tunedOn = study?.protocol.select_on;
  // What tuning looked at helps to tell whether the runs ignored their seed.
  const isMeasured =
    tunedOn !== undefined && runs.every((run) => measuredName(run.metrics, tunedOn) !== undefined);
  const selectOn = isMeasured ? tunedOn : metric;
  const guards = study?.guards;
  const judged = [metric, selectOn, ...(guards ?? []).map((guard) => guard.metric)];
  const derived = runs.some((run) => run.not_reached) ? judged : [];
  const derive = Object.fromEntries(derived.map((name) => [name, derivedFrom(name)]));
  if (study?.witness) derive[selectOn] = derivedFrom(study.witness);
  return { metric, selectOn, guards, derive };
}

/** A diverged run has no score, even if what diverged was another of its metrics. */
export function metricsOf({ metrics, diverged, not_reached }: Run, metric: string): Metrics {
  const absent = not_reached ? NOT_REACHED : Number.NaN;
  const values: Metrics = Object.fromEntries(
    Object.entries(metrics).map(([name, value]) => [name, value ?? absent]),
  );
  return diverged ? { ...values, [measuredName(metrics, metric) ?? metric]: Number.NaN } : values;
}
