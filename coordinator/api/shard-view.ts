// `why`: each shard's history, and what it waits for.
import { hasEnded, type ShardStory, type StudyStatus } from '#shared/api';
import { type Config, configValues } from '#shared/config';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { metricValue } from '#shared/metrics';
import { hasSetting } from '#shared/settings';
import { finiteOrNull } from '#shared/stats/comparison';
import type { Study } from '#shared/study';
import { didYouMean } from '#shared/suggest';
import type { State } from '../core/state.ts';
import { groupWaitsFor } from '../core/waiting.ts';
import { shardKeys } from '../io/feed.ts';
import type { Ledger } from '../io/ledger.ts';
import { nextStage } from '../study/plan.ts';

export interface ShardFilter {
  system?: string;
  seed?: number;
  /** Each is `key=value`. */
  config: string[];
}

interface Listed {
  system: string;
  config: Config;
  configIndex?: number;
  seed: number;
  /** Of the result that the study counts. */
  attemptId?: string;
}

/** The rest of the current stage, then the shards that the study has counted. Later stages are not known yet. */
function* knownShards(ledger: Ledger, studyId: string, study: Study): Generator<Listed> {
  const counted = ledger.countedRuns(studyId);
  const stage = nextStage(study, counted);
  for (let next = stage?.groups.next(); next && !next.done; next = stage?.groups.next()) {
    for (const planned of next.value) yield { ...planned, system: planned.system.name };
  }
  yield* counted.sort((a, b) => b.attempts - a.attempts);
}

function matches({ system, seed, config }: Listed, filter: ShardFilter): boolean {
  const holds = (setting: string): boolean => hasSetting(config, setting);
  return (filter.system ?? system) === system && (filter.seed ?? seed) === seed && filter.config.every(holds);
}

function standingOf(
  state: State,
  status: StudyStatus,
  key: string,
  isCounted: boolean,
): Pick<ShardStory, 'state' | 'waiting_for'> {
  if (isCounted) return { state: 'done', waiting_for: null };
  if (hasEnded(status.state)) return { state: 'waiting', waiting_for: `"pairgrid retry ${status.id}"` };
  if (state.leasesByKey.count(key) > 0) return { state: 'running', waiting_for: null };
  const task = state.tasksByKey.get(key).find(({ group }) => group.study.id === status.id);
  if (task && task.results.size > 0)
    return { state: 'waiting', waiting_for: 'the rest of its pair, on the same device class' };
  return {
    state: 'waiting',
    waiting_for: status.waiting_for ?? (task ? groupWaitsFor(state, task.group) : 'the shards ahead of it'),
  };
}

export function shardStory(
  state: State,
  ledger: Ledger,
  status: StudyStatus,
  study: Study,
  { key, system, config, configIndex, seed, attemptId }: Listed & { key: string; configIndex: number },
): ShardStory {
  const attempts = ledger.history(key).map(({ metrics, ...attempt }) => ({
    ...attempt,
    metric: metrics && finiteOrNull(metricValue(metrics, study.metric)),
    counted: attempt.id === attemptId,
  }));
  const standing = standingOf(state, status, key, attemptId !== undefined);
  return {
    key,
    system,
    config: configValues(config),
    config_index: configIndex,
    seed,
    ...standing,
    attempts,
  };
}

function indexIn(configs: readonly Config[], config: Config): number {
  const entries = Object.entries(config);
  return configs.findIndex(
    (other) =>
      entries.every(([key, literal]) => other[key] === literal) &&
      Object.keys(other).length === entries.length,
  );
}

/** Unfinished shards first, then those that took the most attempts. */
export function shardStories(
  state: State,
  ledger: Ledger,
  status: StudyStatus,
  filter: ShardFilter,
): { shards: ShardStory[]; more: boolean } {
  const study = ledger.study(status.id);
  const names = study.systems.map(({ name }) => name);
  if (filter.system !== undefined && !names.includes(filter.system)) {
    throw new InputError(`The study has no system "${filter.system}". ${didYouMean(filter.system, names)}`);
  }
  const keyOf = shardKeys(study);
  const stories = new Map<string, ShardStory>();
  for (const listed of knownShards(ledger, status.id, study)) {
    if (!matches(listed, filter)) continue;
    const { system, config, seed } = listed;
    const key = keyOf(system, config, seed);
    if (stories.has(key)) continue;
    if (stories.size === limits.shardsPerAnswer) return { shards: [...stories.values()], more: true };
    const configs = study.systems.find(({ name }) => name === system)?.configs ?? [];
    const configIndex = listed.configIndex ?? indexIn(configs, config);
    stories.set(key, shardStory(state, ledger, status, study, { ...listed, key, configIndex }));
  }
  return { shards: [...stories.values()], more: false };
}
