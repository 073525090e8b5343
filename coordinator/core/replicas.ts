// Which shards may train together, as replicas of one model.
import { configIdentity } from '#shared/model/config';
import type { Seat } from '#shared/model/devices';
import { limits } from '#shared/model/limits';
import { LEARNING_RATE } from '#shared/model/settings';
import type { Failure } from '#shared/model/shard';
import { hasFailures } from './fit.ts';
import type { Agent, Attempt, Work, WorkItem } from './state.ts';

function mayShare({ shard: { code, timeoutMs, resources }, group }: WorkItem): boolean {
  const isWritten = code.kind === 'builtin' || (code.kind === 'track' && code.replicas === true);
  // These are stated for one shard.
  const hasOwnLimits = code.isolate || timeoutMs !== undefined || resources?.gpuMemoryMib !== undefined;
  const hasHadTrouble =
    hasFailures(group) || group.study.replicasDisabled || group.study.memoryNeeds.size > 0;
  // Replicas share their process's output, folder and time.
  const { divergedIf, metricsFrom } = code.reading;
  const needsOwnProcess =
    divergedIf !== undefined || metricsFrom !== undefined || group.study.timed[group.phase];
  return isWritten && !needsOwnProcess && !hasOwnLimits && !hasHadTrouble;
}

/** Whether the failure may have been another replica's, or their number's, and so is not held against the shard. */
export function excusesReplica(
  { group }: WorkItem,
  { seat }: Attempt,
  { reason, exhausted }: Failure,
): boolean {
  const isExcused = seat.lanes !== undefined && (reason === 'crash' || exhausted !== undefined);
  group.study.replicasDisabled ||= isExcused;
  return isExcused;
}

/** The seat, with a limit of replicas if the work's replicas may join it there. */
export const withReplicaLimit = ({ offer }: Agent, { item, deviceClass, seat }: Work): Seat =>
  offer.replicaClasses?.includes(deviceClass) && mayShare(item)
    ? { ...seat, lanes: limits.replicasPerSeat }
    : seat;

const modelOf = ({ shard: { config } }: WorkItem): string =>
  configIdentity(Object.fromEntries(Object.entries(config).filter(([key]) => !LEARNING_RATE.test(key))));

/** They differ only in seed or learning rate. */
export const isReplicaOf = (first: WorkItem, item: WorkItem): boolean =>
  item.shard.system === first.shard.system && mayShare(item) && modelOf(item) === modelOf(first);
