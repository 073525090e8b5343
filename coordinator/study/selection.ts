// Tuning: each config's score over the tuning seeds, and the winner.
import { type Config, configIdentity } from '#shared/config';
import { type Metrics, metricValue } from '#shared/metrics';
import { mean } from '#shared/stats/summary';
import type { Phase, Study, System } from '#shared/study';
import type { Goal } from '#shared/study-keys';

/** A result that a study counts. */
export interface CountedRun {
  phase: Phase;
  system: string;
  config: Config;
  seed: number;
  metrics: Metrics;
}

export interface ConfigScore {
  config: Config;
  /** Of `select_on`, over the runs that did not diverge; NaN if all did. */
  finiteMean: number;
  diverged: number;
}

export const isTuned = (system: System): boolean => system.configs.length > 1;

export const hasDiverged = (study: Pick<Study, 'metric' | 'selectOn'>, metrics: Metrics): boolean =>
  !Number.isFinite(metricValue(metrics, study.metric)) ||
  !Number.isFinite(metricValue(metrics, study.selectOn));

/** A score per config, in grid order. Empty for a system that is not tuned. */
export function sweepOf(study: Study, system: System, runs: readonly CountedRun[]): ConfigScore[] {
  if (!isTuned(system)) return [];
  const byConfig = new Map(system.configs.map((config) => [configIdentity(config), [] as CountedRun[]]));
  for (const run of runs) {
    if (run.phase === 'tune' && run.system === system.name)
      byConfig.get(configIdentity(run.config))?.push(run);
  }
  return system.configs.map((config) => {
    // Summed in seed order, so that the last bit of a mean does not depend on which run finished first.
    const all = (byConfig.get(configIdentity(config)) ?? []).sort((a, b) => a.seed - b.seed);
    const finite = all.filter((run) => !hasDiverged(study, run.metrics));
    const finiteMean = mean(finite.map((run) => metricValue(run.metrics, study.selectOn)));
    return { config, finiteMean, diverged: all.length - finite.length };
  });
}

/** Fewest diverged runs, then the best mean, then the first in the grid. */
export function bestConfig(system: System, sweep: readonly ConfigScore[], goal: Goal): Config {
  const beats = (a: ConfigScore, b: ConfigScore): boolean => {
    if (a.diverged !== b.diverged) return a.diverged < b.diverged;
    return goal === 'minimize' ? a.finiteMean < b.finiteMean : a.finiteMean > b.finiteMean;
  };
  if (sweep.length === 0) return system.configs[0] ?? {};
  return sweep.reduce((best, score) => (beats(score, best) ? score : best)).config;
}
