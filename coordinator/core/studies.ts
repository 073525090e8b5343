// A study's window of groups: how they enter it, and how results settle them.
import { limits, timing } from '#shared/model/limits';
import { hasMetrics } from '#shared/model/metrics';
import type { EventOf, Step } from './events.ts';
import { cancelLease, queuedFirst } from './leases.ts';
import {
  type Attempt,
  type Group,
  type KnownResult,
  type OpenStudy,
  type State,
  slotCount,
  type WorkItem,
} from './state.ts';

/** Opening a study that is open empties its window, and lets its attempts run on. */
export function onStudyOpened(
  { state, nowMs }: Step,
  { studyId, terms, paused, tally, afterRestart }: EventOf<'studyOpened'>,
): void {
  emptyWindow(state, studyId);
  state.studies.set(studyId, {
    id: studyId,
    fresh: terms.fresh,
    priority: terms.priority,
    member: terms.member,
    paused,
    groups: new Set(),
    wanting: new Set(),
    toRecheck: new Set(),
    tally: { ...tally },
    served: 0,
    agentsDueAtMs: afterRestart ? nowMs + timing.comebackMs : undefined,
    streaks: new Map(),
    durationsMs: new Map(),
    pacesMs: new Map(),
    memoryNeeds: new Map(),
  });
}

export function onStudyPaused({ state }: Step, { studyId, paused }: EventOf<'studyPaused'>): void {
  const study = state.studies.get(studyId);
  if (study) study.paused = paused;
}

/** How many more groups it takes to fill every slot, besides those that share a seat. */
export function windowRoom(state: State, { id, groups }: OpenStudy): number {
  const sharing = state.leasesByStudy.count(id) - state.seatsByStudy.count(id);
  return Math.max(limits.windowGroups, 2 * slotCount(state)) + sharing - groups.size;
}

function emptyWindow(state: State, studyId: string): void {
  for (const group of state.studies.get(studyId)?.groups ?? []) removeGroup(state, group);
}

export function onGroupsOffered(step: Step, { studyId, phase, groups }: EventOf<'groupsOffered'>): void {
  const study = step.state.studies.get(studyId);
  if (!study) return;
  for (const offered of groups) {
    const demand = { ...offered[0]?.shard.resources, codes: offered.map(({ shard }) => shard.code) };
    const group: Group = { study, phase, items: [], demand };
    for (const { shard, runsAs, avoids, repeat, results } of offered) {
      const item: WorkItem = {
        shard,
        runsAs,
        avoids,
        group,
        tallied: repeat,
        results: new Map(),
        failedOn: [],
      };
      group.items.push(item);
      step.state.itemsByKey.add(shard.key, item);
      for (const result of results) takeResult(item, result);
    }
    study.groups.add(group);
    study.wanting.add(group);
    settle(step, group);
  }
}

export function closeStudy(step: Step, studyId: string): void {
  const { state } = step;
  const keys = [...(state.studies.get(studyId)?.groups ?? [])].flatMap(({ items }) =>
    items.map(({ shard }) => shard.key),
  );
  emptyWindow(state, studyId);
  state.studies.delete(studyId);
  // An attempt that another study waits for runs on.
  for (const lease of queuedFirst(state.leasesByStudy.get(studyId)))
    if (!isWanted(state, lease.attempt)) cancelLease(step, lease);
  for (const key of keys) cancelUnwanted(step, key);
}

/** Whether the item could use what an attempt of that study produces. */
export const mayUse = ({ group: { study } }: WorkItem, studyId: string): boolean =>
  !study.fresh || study.id === studyId;

/** Whether some item still waits for what this attempt would produce. */
export const isWanted = (state: State, attempt: Attempt): boolean =>
  state.itemsByKey
    .get(attempt.key)
    .some((item) => mayUse(item, attempt.studyId) && !item.results.has(attempt.deviceClass));

/** The first valid result of a device class wins. */
function takeResult(item: WorkItem, result: KnownResult): void {
  if (item.results.has(result.deviceClass) || !mayUse(item, result.studyId)) return;
  if (!hasMetrics(result.metrics, item.shard.needs)) return;
  item.results.set(result.deviceClass, result);
  if (item.tallied) return;
  item.tallied = true;
  const { study } = item.group;
  study.tally.done++;
  if (result.studyId !== study.id) study.tally.cached++;
}

/** Gives a new result to every item that wants its key, and stops the attempts that it makes needless. */
export function shareResult(step: Step, key: string, result: KnownResult): void {
  for (const item of step.state.itemsByKey.get(key)) {
    takeResult(item, result);
    settle(step, item.group);
  }
  cancelUnwanted(step, key);
}

function cancelUnwanted(step: Step, key: string): void {
  for (const lease of step.state.leasesByKey.get(key)) {
    if (!isWanted(step.state, lease.attempt)) cancelLease(step, lease);
  }
}

function settle(step: Step, group: Group): void {
  const { study, phase, items } = group;
  const classes = [...(items[0]?.results.keys() ?? [])];
  const complete = classes.find((deviceClass) => items.every((item) => item.results.has(deviceClass)));
  if (complete === undefined) return;
  removeGroup(step.state, group);
  for (const { shard, results } of items) {
    const result = results.get(complete);
    if (result) step.effects.push({ type: 'countResult', studyId: study.id, phase, shard, result });
    cancelUnwanted(step, shard.key);
  }
}

function removeGroup(state: State, group: Group): void {
  const { groups, wanting, toRecheck } = group.study;
  for (const set of [groups, wanting, toRecheck]) set.delete(group);
  for (const item of group.items) state.itemsByKey.remove(item.shard.key, item);
}
