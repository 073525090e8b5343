// Arranges a finished study's counted runs as evidence.
import { configIdentity, configValues } from '#shared/config';
import type { Metrics } from '#shared/metrics';
import type { Report, Run } from '#shared/report';
import { finiteOrNull } from '#shared/stats/comparison';
import type { Study, System } from '#shared/study';
import { designWarnings } from '../study/design-warnings.ts';
import { bestConfig, type CountedRun, hasDiverged, isTuned, sweepOf } from '../study/selection.ts';
import type { Arm, Evidence } from './evidence.ts';

export interface RecordedRun extends CountedRun {
  attemptId: string;
  agent: string;
  deviceClass: string;
  gpus: string[];
  resumedFrom: string[];
  attempts: number;
  cached: boolean;
  seconds: number;
}

export const jsonMetrics = (metrics: Metrics): Run['metrics'] =>
  Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, finiteOrNull(value)]));

/** By phase, system, config and seed, as the study lists them, so that no order of arrival shows. */
export function inStudyOrder(study: Study, runs: readonly RecordedRun[]): RecordedRun[] {
  const positions = (labels: (string | number)[]): Map<string | number, number> =>
    new Map(labels.map((label, index) => [label, index]));
  const configs = positions(
    study.systems.flatMap((system) => system.configs.map((config) => system.name + configIdentity(config))),
  );
  const seeds = { tune: positions(study.tuningSeeds), pair: positions(study.seeds) };
  return runs
    .map((run) => ({
      run,
      phase: run.phase === 'tune' ? 0 : 1,
      config: configs.get(run.system + configIdentity(run.config)) ?? 0,
      seed: seeds[run.phase].get(run.seed) ?? 0,
    }))
    .sort((a, b) => a.phase - b.phase || a.config - b.config || a.seed - b.seed)
    .map(({ run }) => run);
}

/** One entry per result, though both phases may count it. */
function reportRuns(study: Study, ordered: readonly RecordedRun[]): Run[] {
  const byAttempt = new Map<string, Run>();
  for (const run of ordered) {
    byAttempt.set(run.attemptId, {
      system: run.system,
      config: configValues(run.config),
      seed: run.seed,
      phase: byAttempt.get(run.attemptId)?.phase ?? run.phase,
      paired: run.phase === 'pair',
      metrics: jsonMetrics(run.metrics),
      diverged: hasDiverged(study, run.metrics),
      agent: run.agent,
      device_class: run.deviceClass,
      ...(run.gpus.length > 0 && { gpus: run.gpus }),
      ...(run.resumedFrom.length > 0 && { resumed_from: run.resumedFrom }),
      attempts: run.attempts,
      cached: run.cached,
      seconds: run.seconds,
    });
  }
  return [...byAttempt.values()];
}

function armOf(study: Study, system: System, ordered: readonly RecordedRun[]): Arm {
  const sweep = sweepOf(study, system, ordered);
  return {
    name: system.name,
    tuning: {
      best_cfg: configValues(bestConfig(system, sweep, study.selectGoal)),
      sweep: sweep.map(({ config, finiteMean, diverged }) => ({
        cfg: configValues(config),
        mean: diverged > 0 ? null : finiteMean,
        diverged,
      })),
    },
    paired: ordered
      .filter((run) => run.phase === 'pair' && run.system === system.name)
      .map((run) => run.metrics),
  };
}

export function studyEvidence(
  study: Study,
  runs: readonly RecordedRun[],
  provenance: Report['provenance'],
): Evidence {
  const ordered = inStudyOrder(study, runs);
  const [baseline, idea, ...otherIdeas] = study.systems;
  const arm = (system: System): Arm => armOf(study, system, ordered);
  const sweepSeeds = (system: System): number[] => (isTuned(system) ? study.tuningSeeds : []);
  return {
    question: study,
    baseline: arm(baseline),
    ideas: [arm(idea), ...otherIdeas.map(arm)],
    protocol: {
      name: study.protocol,
      paired_seeds: study.seeds,
      baseline_sweep_seeds: sweepSeeds(baseline),
      idea_sweep_seeds: sweepSeeds(idea),
      baseline_grid: baseline.configs.map(configValues),
      idea_grid: idea.configs.map(configValues),
      select_on: study.selectOn,
      select_goal: study.selectGoal,
    },
    warnings: designWarnings(study),
    provenance,
    runs: reportRuns(study, ordered),
  };
}
