// Which agents a group of shards may go to.
import { whyBusy } from '#shared/model/devices';
import { limits } from '#shared/model/limits';
import { demandOf } from './memory-needs.ts';
import type { Agent, Group, Lease, State, WorkItem } from './state.ts';
import { mayUse } from './studies.ts';
import { type Venue, venuesFor } from './venues.ts';

/** Where the agent would run every item of the group, leaving out the cards that someone else is using. */
export function openVenues({ offer, condition }: Agent, group: Group): Venue[] {
  const demand = demandOf(group);
  const free = offer.gpus.filter(({ id }) => !whyBusy(condition, id));
  const venues = venuesFor(offer, demand, free);
  const hasGpus = ([first]: Venue[]): boolean => Boolean(first?.gpus.length);
  const awaitsOwner =
    group.study.hasUsedGpu &&
    free.length < offer.gpus.length &&
    !hasGpus(venues) &&
    hasGpus(venuesFor(offer, demand));
  return awaitsOwner ? [] : venues;
}

/** A group that is bound to no class waits for an agent's GPUs, rather than crawl on its processor. */
export function allowedVenues(venues: Venue[], bound: readonly string[]): Venue[] {
  if (bound.length > 0) return venues.filter(({ deviceClass }) => bound.includes(deviceClass));
  return venues.length > 1 ? venues.filter(({ gpus }) => gpus.length > 0) : venues;
}

/** It may be away for a moment. */
const staysInPool = (state: State, agent: Agent): boolean =>
  !agent.draining && !agent.condition.paused && !state.quarantined.has(agent.id);

export const takesWork = (state: State, agent: Agent): boolean =>
  agent.goneAtMs === undefined && staysInPool(state, agent);

/** The running attempts whose result the item could use. */
export const leasesOf = (state: State, item: WorkItem): Lease[] =>
  state.leasesByKey.get(item.shard.key).filter(({ attempt }) => mayUse(item, attempt.studyId));

export const isMissing = (state: State, item: WorkItem, deviceClass: string): boolean =>
  !item.results.has(deviceClass) &&
  !leasesOf(state, item).some(({ attempt }) => attempt.deviceClass === deviceClass);

const failuresOn = (agent: Agent, { items }: Group): number =>
  items.reduce((sum, item) => sum + item.failedOn.filter((id) => id === agent.id).length, 0);

export const hasFailures = ({ items }: Group): boolean => items.some((item) => item.failedOn.length > 0);

/** The classes that the group should stay on: where it runs, or else where it has results. Empty means any. */
export function boundClasses(state: State, group: Group): string[] {
  const running = group.items.flatMap((item) =>
    leasesOf(state, item).map(({ attempt }) => attempt.deviceClass),
  );
  const finished = group.items.flatMap((item) => [...item.results.keys()]);
  // Once a class has left the pool, or all its agents have failed the group, the whole group may run on another.
  const isViable = (deviceClass: string): boolean =>
    [...state.agents.values()].some((agent) => couldTake(state, agent, group, [deviceClass]));
  const mayMove = hasFailures(group) || demandOf(group).outgrewMib !== undefined;
  const stillRunning = mayMove ? running.filter(isViable) : running;
  if (stillRunning.length > 0) return stillRunning;
  return group.study.agentsDueAtMs === undefined ? finished.filter(isViable) : finished;
}

const fits = (agent: Agent, group: Group, bound: readonly string[]): boolean =>
  allowedVenues(openVenues(agent, group), bound).length > 0;

const couldTake = (state: State, agent: Agent, group: Group, bound: readonly string[]): boolean =>
  staysInPool(state, agent) && fits(agent, group, bound) && failuresOn(agent, group) === 0;

/** Failures of this group weigh most. A streak in its study counts for a retry, and for any shard once it is long. */
function failureRank(agent: Agent, group: Group): number {
  const streak = Math.min(group.study.streaks.get(agent.id)?.failures ?? 0, limits.failuresToQuarantine);
  return (
    failuresOn(agent, group) * (limits.failuresToQuarantine + 1) +
    (hasFailures(group) || streak === limits.failuresToQuarantine ? streak : 0)
  );
}

/** Whether a likelier agent could run the group, even if that one is busy, or has yet to reconnect. */
export function belongsElsewhere(
  state: State,
  group: Group,
  agent: Agent,
  bound: readonly string[],
): boolean {
  const rank = failureRank(agent, group);
  if (rank === 0) return false;
  if (group.study.agentsDueAtMs !== undefined) return true;
  return [...state.agents.values()].some(
    (other) => staysInPool(state, other) && fits(other, group, bound) && failureRank(other, group) < rank,
  );
}

/** Whether the agent should run the item on that class. A result is checked by another agent, if there is one. */
export function isOpenTo(state: State, item: WorkItem, agent: Agent, deviceClass: string): boolean {
  if (!isMissing(state, item, deviceClass)) return false;
  if (item.avoids !== agent.id) return true;
  const bound = boundClasses(state, item.group);
  return ![...state.agents.values()].some(
    (other) => other !== agent && couldTake(state, other, item.group, bound),
  );
}
