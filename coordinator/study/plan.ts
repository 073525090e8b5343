// The plan: from a study's scores so far, the shards that are wanted now.

import type { Config } from '#shared/config';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { pagesOf } from '#shared/pages';
import type { Phase, Study, System } from '#shared/study';
import { count, formatCount } from '#shared/text';
import type { ShardPlace } from '#shared/views';
import type { Board } from './board.ts';
import { isTuned } from './selection.ts';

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

function planned(board: Board, phase: Phase, { system: name, config_index, seed }: ShardPlace): PlannedShard {
  const system = board.systems.get(name)?.system as System;
  const config = system.configs[config_index] as Config;
  return { system, config, configIndex: config_index, seed, repeat: board.isRepeat(phase, name, seed) };
}

/** A tuning shard stands alone, and a pair holds every system's winner. */
function* groupsOf(board: Board, phase: Phase): Generator<PlannedShard[]> {
  const size = phase === 'tune' ? 1 : board.systems.size;
  for (const places of pagesOf(board.placesIn(phase, 'pending'), size))
    yield places.map((place) => planned(board, phase, place));
}

/** What is left of the current stage, or undefined when the study is finished. */
export function nextStage(board: Board): Stage | undefined {
  const phase = board.isTuning ? 'tune' : 'pair';
  const { done, total } = board.progress(phase);
  return done < total ? { phase, groups: groupsOf(board, phase) } : undefined;
}
