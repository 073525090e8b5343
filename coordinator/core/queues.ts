// Quick shards wait on their agent, so that a slot need not ask for each. Nothing slow is ever sent ahead.
import { limits, timing } from '#shared/limits';
import type { Step } from './events.ts';
import { lanesOf, send } from './leases.ts';
import { type Attempt, type State, type TakenSeat, type Task, taskIn } from './state.ts';

/** How much of a slow shard's time is still expected after the next quick one. */
const MEMORY = 0.75;

/** By the coordinator's clock, which also sees a runner's start and the way here. Call it before the lease ends. */
export function notePace({ state, nowMs }: Step, { id, key, studyId }: Attempt): void {
  const lease = state.leases.get(id);
  const task = lease && taskIn(state, studyId, key);
  if (!task) return;
  const { pacesMs } = task.group.study;
  const { system } = task.shard;
  pacesMs.set(system, Math.max(nowMs - lease.startedAtMs, MEMORY * (pacesMs.get(system) ?? 0)));
}

const isOverdue = ({ leases: [head] }: TakenSeat, nowMs: number): boolean =>
  head !== undefined && nowMs - head.startedAtMs > 2 * timing.queueMs;

/** Whether more may wait on the seat. One that is always refilled would never come free for another study. */
export function takesQueue({ state, nowMs }: Step, seat: TakenSeat, isNew: boolean): boolean {
  const { agentId, studyId } = seat.first;
  const [head] = seat.leases;
  const task = head && taskIn(state, studyId, head.attempt.key);
  if (!task || !state.agents.get(agentId)?.offer.queues || lanesOf(seat) > 1) return false;
  if (!task.group.study.pacesMs.has(task.shard.system) || isOverdue(seat, nowMs)) return false;
  return (
    isNew ||
    ![...state.studies.values()].some(
      (study) => study.id !== studyId && !study.paused && study.wanting.size > 0,
    )
  );
}

export function fitsInQueue(state: State, seat: TakenSeat, { shard, group }: Task): boolean {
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
  const { state, nowMs } = step;
  for (const seat of state.seats.values()) {
    const { agentId, studyId } = seat.first;
    if (seat.leases.size > lanesOf(seat) && (isOverdue(seat, nowMs) || state.studies.get(studyId)?.paused))
      send(step, agentId, { type: 'recall', seatId: seat.id });
  }
}
