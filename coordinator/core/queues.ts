// Quick shards wait on their agent, so that a slot need not ask for each. A queue that turns out slow is taken back.
import { limits, timing } from '#shared/model/limits';
import type { Step } from './events.ts';
import { replicaLimitOf, send } from './leases.ts';
import { type Attempt, itemIn, type State, type TakenSeat, type WorkItem } from './state.ts';

/** How much of a slow shard's time is still expected after the next quick one. */
const MEMORY = 0.75;

/** By the coordinator's clock, which also sees a runner's start and the way here. Call it before the lease ends. */
export function notePace({ state, nowMs }: Step, { id, key, studyId }: Attempt): void {
  const lease = state.leases.get(id);
  const item = lease && itemIn(state, studyId, key);
  if (!item) return;
  const { pacesMs } = item.group.study;
  const { system } = item.shard;
  pacesMs.set(system, Math.max(nowMs - lease.startedAtMs, MEMORY * (pacesMs.get(system) ?? 0)));
}

/** One shard is long, or many are longer than those before them. */
const isOverdue = ({ leases: [head, next] }: TakenSeat, nowMs: number): boolean =>
  nowMs - (head?.startedAtMs ?? nowMs) > 2 * timing.queueMs ||
  nowMs - (next?.startedAtMs ?? nowMs) > 4 * timing.queueMs;

/** After a failure, its retry must come next, and the rest may belong on another agent. */
function shouldEmpty({ state, nowMs }: Step, seat: TakenSeat): boolean {
  const { agentId, studyId } = seat.first;
  const study = state.studies.get(studyId);
  return Boolean(study?.paused || study?.streaks.has(agentId)) || isOverdue(seat, nowMs);
}

/** Whether more may wait on the seat. One that is always refilled would never come free for another study. */
export function takesQueue(step: Step, seat: TakenSeat, isNew: boolean): boolean {
  const { state } = step;
  const { agentId, studyId } = seat.first;
  const [head] = seat.leases;
  const item = head && itemIn(state, studyId, head.attempt.key);
  if (!item || !state.agents.get(agentId)?.offer.queues || replicaLimitOf(seat) > 1) return false;
  if (!item.group.study.pacesMs.has(item.shard.system) || shouldEmpty(step, seat)) return false;
  return (
    isNew ||
    ![...state.studies.values()].some(
      (study) => study.id !== studyId && !study.paused && study.wanting.size > 0,
    )
  );
}

export function fitsInQueue(state: State, seat: TakenSeat, { shard, group }: WorkItem): boolean {
  const expectedMs = group.study.pacesMs.get(shard.system) ?? Infinity;
  return (
    seat.expectedMs + expectedMs <= timing.queueMs &&
    seat.leases.size < limits.queued &&
    // The other half is for results that await their acknowledgement.
    state.leasesByAgent.count(seat.first.agentId) < limits.holding / 2
  );
}

/** Asked again at each tick, until the agent has given them back. */
export function recallQueues(step: Step): void {
  for (const seat of step.state.seats.values()) {
    if (seat.leases.size > replicaLimitOf(seat) && !seat.first.seat.backToBack && shouldEmpty(step, seat))
      send(step, seat.first.agentId, { type: 'recall', seatId: seat.id });
  }
}
