// Tuning: what a config's score is, and which wins.
import type { Config } from '../model/config.ts';
import { type Metrics, metricValue } from '../model/metrics.ts';
import type { Study, System } from '../model/study.ts';
import type { Goal } from '../model/study-keys.ts';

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

/** Fewest diverged runs, then the best mean, then the first in the grid. */
export function bestConfig(system: System, sweep: readonly ConfigScore[], goal: Goal): Config {
  const beats = (a: ConfigScore, b: ConfigScore): boolean => {
    if (a.diverged !== b.diverged) return a.diverged < b.diverged;
    return goal === 'minimize' ? a.finiteMean < b.finiteMean : a.finiteMean > b.finiteMean;
  };
  if (sweep.length === 0) return system.configs[0] ?? {};
  return sweep.reduce((best, score) => (beats(score, best) ? score : best)).config;
}
