// `why`: each shard's history, and what it waits for.

import { configValues } from '#shared/model/config';
import { limits } from '#shared/model/limits';
import { metricValue } from '#shared/model/metrics';
import { hasSetting } from '#shared/model/settings';
import type { Board } from '#shared/plan/board';
import { finiteOrNull } from '#shared/stats/comparison';
import { InputError } from '#shared/util/errors';
import { didYouMean } from '#shared/util/suggest';
import { hasEnded, type ShardStory, type StudyStatus } from '#shared/wire/api';
import type { ShardPlace } from '#shared/wire/views';
import { itemIn, running, type State } from '../core/state.ts';
import { groupWaitsFor } from '../core/waiting.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { WatchedStudy } from './watched-study.ts';

export interface ShardFilter {
  system?: string;
  seed?: number;
  /** Each is `key=value`. */
  config: string[];
}

function standingOf(
  state: State,
  status: StudyStatus,
  key: string,
  isCounted: boolean,
): Pick<ShardStory, 'state' | 'waiting_for'> {
  if (isCounted) return { state: 'done', waiting_for: null };
  if (hasEnded(status.state)) return { state: 'waiting', waiting_for: `"pairgrid retry ${status.id}"` };
  const leases = state.leasesByKey.get(key);
  if (running(leases).length > 0) return { state: 'running', waiting_for: null };
  if (leases.length > 0)
    return { state: 'waiting', waiting_for: 'the quick shards ahead of it on its agent' };
  const item = itemIn(state, status.id, key);
  if (item && item.results.size > 0)
    return { state: 'waiting', waiting_for: 'the rest of its pair, on the same device class' };
  return {
    state: 'waiting',
    waiting_for: status.waiting_for ?? (item ? groupWaitsFor(state, item.group) : 'the shards ahead of it'),
  };
}

export function shardStory(
  state: State,
  ledger: Ledger,
  status: StudyStatus,
  { board, keyOf }: WatchedStudy,
  place: ShardPlace,
): ShardStory {
  const { system, config_index, seed } = place;
  const config = board.systems.get(system)?.system.configs[config_index] ?? {};
  const key = keyOf(system, config, seed);
  const counted = ledger.counted.attemptOf(status.id, system, config, seed);
  const attempts = ledger.history(key).map(({ metrics, ...attempt }) => ({
    ...attempt,
    metric: metrics && finiteOrNull(metricValue(metrics, board.study.metric)),
    counted: attempt.id === counted,
  }));
  const standing = standingOf(state, status, key, counted !== undefined);
  return { key, system, config: configValues(config), config_index, seed, ...standing, attempts };
}

function matcher({ systems }: Board, filter: ShardFilter): (place: ShardPlace) => boolean {
  if (filter.system !== undefined && !systems.has(filter.system))
    throw new InputError(
      `The study has no system "${filter.system}". ${didYouMean(filter.system, systems.keys())}`,
    );
  return ({ system, config_index, seed }) =>
    (filter.system ?? system) === system &&
    (filter.seed ?? seed) === seed &&
    filter.config.every((setting) =>
      hasSetting(systems.get(system)?.system.configs[config_index] ?? {}, setting),
    );
}

/** Unfinished shards first, then those that took the most attempts. Call it once `watched` has loaded. */
export function shardStories(
  state: State,
  ledger: Ledger,
  status: StudyStatus,
  watched: WatchedStudy,
  filter: ShardFilter,
): { shards: ShardStory[]; more: boolean } {
  const { board } = watched;
  const matches = matcher(board, filter);
  const retried = ledger.counted.retried(status.id).map((shard) => board.placeOf(shard));
  const stories = new Map<string, ShardStory>();
  for (const places of [
    board.places('pending', filter.seed),
    retried,
    board.places('counted', filter.seed),
  ]) {
    for (const place of places) {
      const name = matches(place) && JSON.stringify([place.system, place.config_index, place.seed]);
      if (!name || stories.has(name)) continue;
      if (stories.size === limits.shardsPerAnswer) return { shards: [...stories.values()], more: true };
      stories.set(name, shardStory(state, ledger, status, watched, place));
    }
  }
  return { shards: [...stories.values()], more: false };
}
