// The agent's decisions: what runs in its slots, and what it still owes the coordinator.
// It has no clock, socket or process: an event goes in, effects come out.
import type { AgentMessage, CoordinatorMessage, Offer, Progress } from '#shared/protocol';
import type { Outcome, Shard } from '#shared/shard';

export interface AgentState {
  readonly secret: string;
  readonly offer: Offer;
  connected: boolean;
  /** Takes no more work, and leaves when it has none. */
  draining: boolean;
  readonly queued: Map<string, Shard>;
  /** A run that was asked to stop holds its slot until it has. */
  readonly running: Map<string, { stopping: boolean }>;
  /** Outcomes without an acknowledgement, and how many heartbeats ago each was sent. */
  readonly outbox: Map<string, { outcome: Outcome; beats: number }>;
}

export type AgentEvent =
  | { type: 'connected' }
  | { type: 'disconnected' }
  | { type: 'received'; message: CoordinatorMessage }
  | { type: 'heartbeatDue' }
  | { type: 'runProgressed'; attemptId: string; progress: Progress }
  | { type: 'runEnded'; attemptId: string; outcome: Outcome }
  /** Finish what runs, then leave. */
  | { type: 'drain' }
  /** Give back what runs, then leave. */
  | { type: 'stop' };

export type AgentEffect =
  | { type: 'send'; message: AgentMessage }
  | { type: 'startRun'; attemptId: string; shard: Shard }
  | { type: 'stopRun'; attemptId: string }
  | { type: 'saveOutcome'; attemptId: string; outcome: Outcome }
  | { type: 'dropOutcome'; attemptId: string }
  | { type: 'leave' };

const BEATS_BEFORE_RESEND = 5;

/** `saved` is the outbox that an earlier process left on disk. */
export function initialAgentState(secret: string, offer: Offer, saved: Map<string, Outcome>): AgentState {
  const outbox = new Map([...saved].map(([attemptId, outcome]) => [attemptId, { outcome, beats: 0 }]));
  return { secret, offer, connected: false, draining: false, queued: new Map(), running: new Map(), outbox };
}

interface Step {
  state: AgentState;
  effects: AgentEffect[];
}

function send({ state, effects }: Step, message: AgentMessage): void {
  if (state.connected) effects.push({ type: 'send', message });
}

const holding = ({ queued, running, outbox }: AgentState): string[] => [
  ...queued.keys(),
  ...running.keys(),
  ...outbox.keys(),
];

function report(step: Step, attemptId: string, outcome: Outcome): void {
  step.state.outbox.set(attemptId, { outcome, beats: 0 });
  send(step, { type: 'finished', attemptId, outcome });
}

function finish(step: Step, attemptId: string, outcome: Outcome): void {
  step.effects.push({ type: 'saveOutcome', attemptId, outcome });
  report(step, attemptId, outcome);
}

function stopRun({ state, effects }: Step, attemptId: string): void {
  const run = state.running.get(attemptId);
  if (!run || run.stopping) return;
  run.stopping = true;
  effects.push({ type: 'stopRun', attemptId });
}

function onConnected(step: Step): void {
  const { state } = step;
  state.connected = true;
  send(step, { type: 'hello', secret: state.secret, offer: state.offer, holding: holding(state) });
  if (state.draining) send(step, { type: 'draining' });
  for (const [attemptId, { outcome }] of state.outbox) report(step, attemptId, outcome);
}

function onHeartbeatDue(step: Step): void {
  send(step, { type: 'heartbeat', holding: holding(step.state) });
  for (const [attemptId, entry] of step.state.outbox) {
    if (++entry.beats >= BEATS_BEFORE_RESEND) report(step, attemptId, entry.outcome);
  }
}

function onReceived(step: Step, message: CoordinatorMessage): void {
  const { queued, running, outbox } = step.state;
  if (message.type === 'assign') {
    const { attemptId, shard } = message;
    if (!running.has(attemptId) && !outbox.has(attemptId)) queued.set(attemptId, shard);
  } else if (message.type === 'cancel') {
    queued.delete(message.attemptId);
    stopRun(step, message.attemptId);
  } else if (message.type === 'ack' && outbox.delete(message.attemptId)) {
    step.effects.push({ type: 'dropOutcome', attemptId: message.attemptId });
  }
}

function onRunEnded(step: Step, attemptId: string, outcome: Outcome): void {
  const run = step.state.running.get(attemptId);
  if (!run) return;
  step.state.running.delete(attemptId);
  // However a run exits after being told to stop, that says nothing about its shard. Nor does a failure during a
  // drain, whose signal may have reached the run too.
  const excused = run.stopping || (step.state.draining && outcome.kind === 'failure');
  finish(step, attemptId, excused ? { kind: 'returned' } : outcome);
}

function onLeaving(step: Step, atOnce: boolean): void {
  if (!step.state.draining) send(step, { type: 'draining' });
  step.state.draining = true;
  if (atOnce) for (const attemptId of step.state.running.keys()) stopRun(step, attemptId);
}

/** Starts or gives back queued shards, and leaves once a drain is complete. */
function advance(step: Step): void {
  const { state, effects } = step;
  for (const [attemptId, shard] of state.queued) {
    if (!state.draining && state.running.size >= state.offer.slots) break;
    state.queued.delete(attemptId);
    if (state.draining) {
      finish(step, attemptId, { kind: 'returned' });
    } else {
      state.running.set(attemptId, { stopping: false });
      effects.push({ type: 'startRun', attemptId, shard });
    }
  }
  // With no coordinator to tell, the outbox waits on disk for the next start.
  const owesNothing = state.outbox.size === 0 || !state.connected;
  if (state.draining && state.running.size === 0 && owesNothing) effects.push({ type: 'leave' });
}

export function handleAgentEvent(state: AgentState, event: AgentEvent): AgentEffect[] {
  const step: Step = { state, effects: [] };
  switch (event.type) {
    case 'connected':
      onConnected(step);
      break;
    case 'disconnected':
      state.connected = false;
      break;
    case 'received':
      onReceived(step, event.message);
      break;
    case 'heartbeatDue':
      onHeartbeatDue(step);
      break;
    case 'runProgressed':
      send(step, { type: 'progress', attemptId: event.attemptId, ...event.progress });
      break;
    case 'runEnded':
      onRunEnded(step, event.attemptId, event.outcome);
      break;
    case 'drain':
    case 'stop':
      onLeaving(step, event.type === 'stop');
      break;
  }
  advance(step);
  return step.effects;
}
