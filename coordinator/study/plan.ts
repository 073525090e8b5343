// The plan: from a study and the runs counted so far, the shards that are wanted now.
import { type Config, configIdentity } from '#shared/config';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import type { Phase, Study, System } from '#shared/study';
import { count, formatCount } from '#shared/text';
import { bestConfig, type CountedRun, isTuned, sweepOf } from './selection.ts';

export interface PlannedShard {
  system: System;
  config: Config;
  configIndex: number;
  seed: number;
  /** It was a tuning shard too, so it adds nothing to the study's size. */
  repeat: boolean;
}

export interface Stage {
  phase: Phase;
  /** The shards of a group must run on one device class. */
  groups: Iterator<PlannedShard[]>;
}

const tuningSize = (study: Study): number =>
  study.systems.filter(isTuned).reduce((sum, system) => sum + system.configs.length, 0) *
  study.tuningSeeds.length;

/** How many distinct shards the study needs, by the phase that first wants them. */
export function studySize(study: Study): { tune: number; pair: number; total: number } {
  const tuningSeeds = new Set(study.tuningSeeds);
  const repeats =
    study.seeds.filter((seed) => tuningSeeds.has(seed)).length * study.systems.filter(isTuned).length;
  const tune = tuningSize(study);
  const pair = study.seeds.length * study.systems.length - repeats;
  return { tune, pair, total: tune + pair };
}

/** Refuses a study that is too large to run. */
export function checkSize(shards: number): void {
  if (shards <= limits.shardsPerStudy) return;
  throw new InputError(
    `The study has ${count(shards, 'shard')}, and the limit is ${formatCount(limits.shardsPerStudy)}. Use a smaller grid or fewer seeds.`,
  );
}

const label = (system: string, config: Config, seed: number): string =>
  `${seed} ${configIdentity(config)} ${system}`;

// Systems alternate, so that one that is broken fails the study within its first shards.
function* tuningGroups(study: Study, tuned: readonly CountedRun[]): Generator<PlannedShard[]> {
  const done = new Set(tuned.map((run) => label(run.system, run.config, run.seed)));
  const systems = study.systems.filter(isTuned);
  const longest = Math.max(...systems.map((system) => system.configs.length));
  for (const seed of study.tuningSeeds) {
    for (let index = 0; index < longest; index++) {
      for (const system of systems) {
        const config = system.configs[index];
        if (config && !done.has(label(system.name, config, seed)))
          yield [{ system, config, configIndex: index, seed, repeat: false }];
      }
    }
  }
}

function* pairGroups(
  study: Study,
  runs: readonly CountedRun[],
  seeds: readonly number[],
): Generator<PlannedShard[]> {
  const tuningSeeds = new Set(study.tuningSeeds);
  const winners = study.systems.map((system) => {
    const config = bestConfig(system, sweepOf(study, system, runs), study.selectGoal);
    return { system, config, configIndex: system.configs.indexOf(config) };
  });
  for (const seed of seeds) {
    yield winners.map((winner) => ({
      ...winner,
      seed,
      repeat: isTuned(winner.system) && tuningSeeds.has(seed),
    }));
  }
}

/** What is left of the current stage, or undefined when the study is finished. */
export function nextStage(study: Study, runs: readonly CountedRun[]): Stage | undefined {
  const tuned = runs.filter((run) => run.phase === 'tune');
  if (tuned.length < tuningSize(study)) return { phase: 'tune', groups: tuningGroups(study, tuned) };

  const paired = new Set(runs.filter((run) => run.phase === 'pair').map((run) => run.seed));
  const unpaired = study.seeds.filter((seed) => !paired.has(seed));
  return unpaired.length > 0 ? { phase: 'pair', groups: pairGroups(study, tuned, unpaired) } : undefined;
}
