// Granting and ending leases.
import type { AttemptEnd } from '#shared/api';
import type { CoordinatorMessage } from '#shared/protocol';
import type { Failure } from '#shared/shard';
import type { Step } from './events.ts';
import type { Attempt, Lease } from './state.ts';

export function send({ effects }: Step, agentId: string, message: CoordinatorMessage): void {
  effects.push({ type: 'send', agentId, message });
}

export function grantLease({ state, nowMs }: Step, attempt: Attempt, leastMs = 0): void {
  const lease = { attempt, startedAtMs: nowMs, endsAtMs: nowMs + Math.max(state.leaseMs, leastMs) };
  state.leases.set(attempt.id, lease);
  state.leasesByKey.add(attempt.key, lease);
  state.leasesByAgent.add(attempt.agentId, lease);
  state.leasesByStudy.add(attempt.studyId, lease);
}

/** Records how an attempt ended, and drops its lease if it still has one. */
export function endAttempt(
  { state, effects }: Step,
  attempt: Attempt,
  end: AttemptEnd,
  failure?: Failure,
): void {
  effects.push({ type: 'endAttempt', attemptId: attempt.id, end, ...(failure && { failure }) });
  const lease = state.leases.get(attempt.id);
  if (!lease) return;
  state.leases.delete(attempt.id);
  state.leasesByKey.remove(attempt.key, lease);
  state.leasesByAgent.remove(attempt.agentId, lease);
  state.leasesByStudy.remove(attempt.studyId, lease);
}

export function cancelLease(step: Step, { attempt }: Lease): void {
  endAttempt(step, attempt, 'cancelled');
  send(step, attempt.agentId, { type: 'cancel', attemptId: attempt.id });
}
