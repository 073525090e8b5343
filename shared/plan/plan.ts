// The plan: from a study's scores so far, the shards that are wanted now.

import type { Config } from '../model/config.ts';
import { limits } from '../model/limits.ts';
import { looksOf, type Phase, type Study, type System } from '../model/study.ts';
import { InputError } from '../util/errors.ts';
import { pagesOf } from '../util/pages.ts';
import { count, formatCount } from '../util/text.ts';
import type { ShardPlace } from '../wire/views.ts';
import type { Board } from './board.ts';
import { configsPast } from './extension.ts';
import { grown } from './growth.ts';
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

type Sized = Pick<Study, 'seeds' | 'tuningSeeds'> & { systems: readonly System[] };

const tuningSize = (study: Sized): number =>
  study.systems.filter(isTuned).reduce((sum, system) => sum + system.configs.length, 0) *
  study.tuningSeeds.length;

/** How many distinct shards the study needs, by the phase that first wants them. */
export function studySize(study: Sized): { tune: number; pair: number; total: number } {
  const tuningSeeds = new Set(study.tuningSeeds);
  const repeats =
    study.seeds.filter((seed) => tuningSeeds.has(seed)).length * study.systems.filter(isTuned).length;
  const tune = tuningSize(study);
  const pair = study.seeds.length * study.systems.length - repeats;
  return { tune, pair, total: tune + pair };
}

/** The most that it could grow to. */
export function largestSize(study: Study): number {
  const { seeds, extendGrid, systems, tuningSeeds } = study;
  const further = (looksOf(study)?.most ?? seeds.length) - seeds.length;
  const perPoint = (system: System): number =>
    Math.max(
      ...(['low', 'high'] as const).map((side) => configsPast(system, extendGrid?.key ?? '', side).length),
    );
  const configs = extendGrid
    ? extendGrid.points * systems.reduce((sum, system) => sum + perPoint(system), 0)
    : 0;
  return studySize(study).total + further * systems.length + configs * tuningSeeds.length;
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

/** What is left of the current stage, or undefined when the study as it stands is finished. */
export function nextStage(board: Board): Stage | undefined {
  const phase = board.isTuning ? 'tune' : 'pair';
  const { done, total } = board.progress(phase);
  return done < total ? { phase, groups: groupsOf(board, phase) } : undefined;
}

/** The next stage, and the board that it is of, which is a new one if the study has grown. */
export function plan(board: Board): { board: Board; stage: Stage | undefined } {
  const study = grown(board);
  return study ? plan(board.grownTo(study)) : { board, stage: nextStage(board) };
}
