// A slot with nothing else to do runs a second copy of a shard that is taking unusually long.
import { timing } from '#shared/limits';
import type { Step } from './events.ts';
import { hasFailures, leasesOf, openVenues } from './fit.ts';
import { bestSeated, type Reserved } from './seats.ts';
import { type Agent, type Lease, type OpenStudy, type Task, taskIn, type Work } from './state.ts';

const REMEMBERED_DURATIONS = 15;

export function noteDuration({ shard, group: { study } }: Task, seconds: number): void {
  const recent = study.durationsMs.get(shard.system) ?? [];
  study.durationsMs.set(shard.system, [...recent, 1000 * seconds].slice(-REMEMBERED_DURATIONS));
}

/** By system, since an idea may well be slower than its baseline. */
function usualMs({ shard, group: { study } }: Task): number | undefined {
  const recent = study.durationsMs.get(shard.system) ?? [];
  return recent.toSorted((a, b) => a - b)[recent.length >> 1];
}

function straggles({ startedAtMs, progress }: Lease, usual: number, nowMs: number): boolean {
  const elapsed = nowMs - startedAtMs;
  const left = progress?.fraction ? (elapsed * (1 - progress.fraction)) / progress.fraction : Infinity;
  return elapsed > Math.max(2 * usual, timing.stragglerMs) && left > usual;
}

export function findStraggler(
  { state, nowMs }: Step,
  study: OpenStudy,
  agent: Agent,
  reserved: Reserved,
): Work | undefined {
  // A copy must not use up the shard's failures.
  if (study.streaks.has(agent.id)) return undefined;
  for (const lease of state.leasesByStudy.get(study.id)) {
    const { key, agentId, deviceClass } = lease.attempt;
    if (agentId === agent.id || nowMs - lease.startedAtMs <= timing.stragglerMs) continue;
    const task = taskIn(state, study.id, key);
    if (!task || hasFailures(task.group) || leasesOf(state, task).length !== 1) continue;
    if (!straggles(lease, usualMs(task) ?? Infinity, nowMs)) continue;
    const venue = openVenues(agent, task.group).find((open) => open.deviceClass === deviceClass);
    const work = venue && bestSeated(state, agent, [{ task, venue }], reserved);
    if (work) return work;
  }
  return undefined;
}
