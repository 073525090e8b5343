// Which shards may train together, as replicas of one model.
import { configIdentity } from '#shared/config';
import type { Seat } from '#shared/devices';
import { limits } from '#shared/limits';
import { hasFailures } from './fit.ts';
import type { Agent, Task, Work } from './state.ts';

/** A timeout or an amount of memory is stated for one shard, and a shard that has failed may have brought others down. */
function mayShare({ shard: { code, timeoutMs, resources }, group }: Task): boolean {
  const isWritten = code.kind === 'builtin' || (code.kind === 'track' && code.replicas === true);
  const hasOwnLimits = timeoutMs !== undefined || resources?.gpuMemoryMib !== undefined;
  return (
    isWritten && !code.isolate && !hasOwnLimits && !hasFailures(group) && group.study.appetites.size === 0
  );
}

/** The seat, with lanes if the work's replicas may join it there. */
export const withLanes = ({ offer }: Agent, { task, deviceClass, seat }: Work): Seat =>
  offer.replicaClasses?.includes(deviceClass) && mayShare(task) ? { ...seat, lanes: limits.lanes } : seat;

const modelOf = ({ shard: { config } }: Task): string => configIdentity({ ...config, lr: '' });

/** They differ only in seed or learning rate. */
export const isReplicaOf = (first: Task, task: Task): boolean =>
  task.shard.system === first.shard.system && mayShare(task) && modelOf(task) === modelOf(first);
