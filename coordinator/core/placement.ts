// Which shard goes to which free slot.
import { checkpointFor } from './checkpoints.ts';
import type { Step } from './events.ts';
import { allowedVenues, belongsElsewhere, boundClasses, isMissing, openVenues, takesWork } from './fit.ts';
import { grantLease, send } from './leases.ts';
import { bestSeated, isTakenWhole, type Reserved } from './seats.ts';
import type { Agent, OpenStudy, State, Work } from './state.ts';
import { findStraggler } from './stragglers.ts';

type Finder = (step: Step, study: OpenStudy, agent: Agent, reserved: Reserved) => Work | undefined;

function findWaiting({ state }: Step, study: OpenStudy, agent: Agent, reserved: Reserved): Work | undefined {
  for (const group of study.groups) {
    const venues = openVenues(agent, group);
    const wanted = venues.flatMap((venue) => {
      const task = group.tasks.find((candidate) => isMissing(state, candidate, venue.deviceClass));
      return task ? [{ task, venue }] : [];
    });
    if (wanted.length === 0) continue;
    const bound = boundClasses(state, group);
    const allowed = allowedVenues(venues, bound);
    const choices = wanted.filter(({ venue }) => allowed.includes(venue));
    if (choices.length === 0 || belongsElsewhere(state, group, agent, bound)) continue;
    const work = bestSeated(state, agent, choices, reserved);
    // The groups behind it ask for the same, unless one has proved hungrier.
    if (work || (bound.length === 0 && study.appetites.size === 0)) return work;
  }
  return undefined;
}

/** By priority; then the member, and then the study, that has the fewest running; then who has waited longest. */
function inTurn(state: State): OpenStudy[] {
  const running = (study: OpenStudy): number => state.leasesByStudy.count(study.id);
  const members = new Map<string, { running: number; served: number }>();
  for (const study of state.studies.values()) {
    const member = members.get(study.member) ?? { running: 0, served: 0 };
    members.set(study.member, {
      running: member.running + running(study),
      served: Math.max(member.served, study.served),
    });
  }
  const byMember = (a: OpenStudy, b: OpenStudy, field: 'running' | 'served'): number =>
    (members.get(a.member)?.[field] ?? 0) - (members.get(b.member)?.[field] ?? 0);
  return [...state.studies.values()]
    .filter((study) => !study.paused)
    .sort(
      (a, b) =>
        b.priority - a.priority ||
        byMember(a, b, 'running') ||
        byMember(a, b, 'served') ||
        running(a) - running(b) ||
        a.served - b.served,
    );
}

function assignOne(step: Step, agent: Agent, reserved: Reserved, find: Finder): boolean {
  const { state } = step;
  if (state.leasesByAgent.count(agent.id) >= agent.offer.slots || isTakenWhole(state, agent)) return false;
  for (const study of inTurn(state)) {
    const work = find(step, study, agent, reserved);
    if (!work) continue;
    const { task, deviceClass, seat } = work;
    const { shard } = task;
    study.hasUsedGpu ||= seat.gpus.length > 0;
    study.served = ++state.attemptsStarted;
    const id = `${state.epoch}-${study.served.toString(36)}`;
    const attempt = {
      id,
      key: shard.key,
      studyId: study.id,
      agentId: agent.id,
      deviceClass,
      seat,
    };
    grantLease(step, attempt);
    step.effects.push({ type: 'startAttempt', attempt, agentName: agent.offer.name });
    send(step, agent.id, {
      type: 'assign',
      attemptId: id,
      shard,
      deviceClass,
      seat,
      checkpoint: checkpointFor(state, task),
    });
    return true;
  }
  return false;
}

/** Deals shards round the agents, one at a time, so that a small study spreads over the pool. */
export function onPlace(step: Step): void {
  const { state } = step;
  const agents = [...state.agents.values()]
    .filter((agent) => takesWork(state, agent))
    .map((agent) => ({ agent, reserved: { gpus: new Set<string>(), wholeAgent: false } }));
  for (const find of state.duplicatesStragglers ? [findWaiting, findStraggler] : [findWaiting]) {
    for (let hungry = agents; hungry.length > 0; )
      hungry = hungry.filter(({ agent, reserved }) => assignOne(step, agent, reserved, find));
  }
}
