// Which shards may train together, as replicas of one model.
import { configIdentity } from '#shared/model/config';
import type { Seat } from '#shared/model/devices';
import { limits } from '#shared/model/limits';
import { LEARNING_RATE } from '#shared/model/settings';
import type { Failure } from '#shared/model/shard';
import { hasFailures } from './fit.ts';
import type { Agent, Attempt, Task, Work } from './state.ts';

function mayShare({ shard: { code, timeoutMs, resources }, group }: Task): boolean {
  const isWritten = code.kind === 'builtin' || (code.kind === 'track' && code.replicas === true);
  // These are stated for one shard.
  const hasOwnLimits = code.isolate || timeoutMs !== undefined || resources?.gpuMemoryMib !== undefined;
  const hasHadTrouble = hasFailures(group) || group.study.shunsReplicas || group.study.appetites.size > 0;
  return isWritten && !hasOwnLimits && !hasHadTrouble;
}

/** Whether the failure may have been another replica's, or their number's, and so is not held against the shard. */
export function excusesReplica({ group }: Task, { seat }: Attempt, { reason, exhausted }: Failure): boolean {
  const isExcused = seat.lanes !== undefined && (reason === 'crash' || exhausted !== undefined);
  group.study.shunsReplicas ||= isExcused;
  return isExcused;
}

/** The seat, with lanes if the work's replicas may join it there. */
export const withLanes = ({ offer }: Agent, { task, deviceClass, seat }: Work): Seat =>
  offer.replicaClasses?.includes(deviceClass) && mayShare(task) ? { ...seat, lanes: limits.lanes } : seat;

const modelOf = ({ shard: { config } }: Task): string =>
  configIdentity(Object.fromEntries(Object.entries(config).filter(([key]) => !LEARNING_RATE.test(key))));

/** They differ only in seed or learning rate. */
export const isReplicaOf = (first: Task, task: Task): boolean =>
  task.shard.system === first.shard.system && mayShare(task) && modelOf(task) === modelOf(first);
