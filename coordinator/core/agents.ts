// Agents coming, going and keeping their leases alive.

import { UNRESTRICTED } from '#shared/model/devices';
import { timing } from '#shared/model/limits';
import type { EventOf, Step } from './events.ts';
import { endAttempt, grantLease, queuedFirst, send } from './leases.ts';
import { expireQuarantines, releaseRestarted } from './quarantine.ts';
import { recallQueues } from './queues.ts';
import { isWanted } from './studies.ts';

export function onAgentJoined(step: Step, { agentId, offer }: EventOf<'agentJoined'>): void {
  const data = step.state.agents.get(agentId)?.data ?? new Set();
  step.state.agents.set(agentId, { id: agentId, offer, data, condition: UNRESTRICTED, draining: false });
  releaseRestarted(step, agentId, offer.instance);
  send(step, agentId, { type: 'welcome', leaseMs: step.state.leaseMs });
}

export function onAgentHeard(
  step: Step,
  { agentId, holding, recorded, complete, condition }: EventOf<'agentHeard'>,
): void {
  const { state, nowMs } = step;
  const agent = state.agents.get(agentId);
  if (agent && condition) agent.condition = condition;
  const unclaimed = new Set(holding);
  for (const lease of queuedFirst(state.leasesByAgent.get(agentId))) {
    if (unclaimed.delete(lease.attempt.id)) lease.endsAtMs = nowMs + state.leaseMs;
    // A heartbeat can cross an assignment on the wire, so only a hello proves that an attempt is gone.
    else if (complete) endAttempt(step, lease.attempt, 'lost');
  }
  for (const { end, struck, attempt } of recorded) {
    // An agent that was given up for lost may be hours into a shard that is still wanted.
    if (end !== 'lost' || struck || attempt.agentId !== agentId || !isWanted(state, attempt)) continue;
    if (!unclaimed.delete(attempt.id)) continue;
    grantLease(step, attempt);
    step.effects.push({ type: 'reopenAttempt', attemptId: attempt.id });
  }
  for (const attemptId of unclaimed) send(step, agentId, { type: 'cancel', attemptId });
  send(step, agentId, { type: 'heartbeat' });
}

export function onAgentDraining({ state }: Step, { agentId }: EventOf<'agentDraining'>): void {
  const agent = state.agents.get(agentId);
  if (agent) agent.draining = true;
}

export function onAgentStocked({ state }: Step, { agentId, data }: EventOf<'agentStocked'>): void {
  const agent = state.agents.get(agentId);
  if (agent) agent.data = new Set(data);
}

export function onDrainAsked(step: Step, { agentId }: EventOf<'drainAsked'>): void {
  onAgentDraining(step, { type: 'agentDraining', agentId });
  send(step, agentId, { type: 'drain' });
}

export function onAgentDisconnected({ state, nowMs }: Step, { agentId }: EventOf<'agentDisconnected'>): void {
  const agent = state.agents.get(agentId);
  if (!agent) return;
  agent.goneAtMs = nowMs + timing.reconnectGraceMs;
  for (const lease of state.leasesByAgent.get(agentId))
    lease.endsAtMs = Math.min(lease.endsAtMs, agent.goneAtMs);
}

export function onTick(step: Step): void {
  const { state, nowMs } = step;
  const expired = [...state.leases.values()].filter((lease) => lease.endsAtMs <= nowMs);
  for (const { attempt } of queuedFirst(expired)) endAttempt(step, attempt, 'lost');
  recallQueues(step);
  for (const agent of state.agents.values()) {
    if (agent.goneAtMs !== undefined && agent.goneAtMs <= nowMs) state.agents.delete(agent.id);
  }
  for (const study of state.studies.values()) {
    if (study.agentsDueAtMs !== undefined && study.agentsDueAtMs <= nowMs) study.agentsDueAtMs = undefined;
  }
  expireQuarantines(step);
}
