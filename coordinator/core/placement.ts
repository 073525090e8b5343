// Which shard goes to which free slot.
import type { Step } from './events.ts';
import { belongsElsewhere, boundClasses, fits, groupClassFor, isMissing, takesWork } from './fit.ts';
import { grantLease, send } from './leases.ts';
import type { Agent, OpenStudy, State, Work } from './state.ts';
import { findStraggler } from './stragglers.ts';

type Finder = (step: Step, study: OpenStudy, agent: Agent) => Work | undefined;

function findWaiting({ state }: Step, study: OpenStudy, agent: Agent): Work | undefined {
  for (const group of study.groups) {
    const deviceClass = groupClassFor(agent, group);
    if (deviceClass === undefined) continue;
    const task = group.tasks.find((candidate) => isMissing(state, candidate, deviceClass));
    if (!task) continue;
    const bound = boundClasses(state, group);
    if (fits(agent, group, bound) && !belongsElsewhere(state, group, agent, bound))
      return { task, deviceClass };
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

function assignOne(step: Step, agent: Agent, find: Finder): boolean {
  const { state } = step;
  if (state.leasesByAgent.count(agent.id) >= agent.offer.slots) return false;
  for (const study of inTurn(state)) {
    const work = find(step, study, agent);
    if (!work) continue;
    const { shard } = work.task;
    study.served = ++state.attemptsStarted;
    const id = `${state.epoch}-${study.served.toString(36)}`;
    const attempt = {
      id,
      key: shard.key,
      studyId: study.id,
      agentId: agent.id,
      deviceClass: work.deviceClass,
    };
    grantLease(step, attempt);
    step.effects.push({ type: 'startAttempt', attempt, agentName: agent.offer.name });
    send(step, agent.id, { type: 'assign', attemptId: id, shard });
    return true;
  }
  return false;
}

/** Deals shards round the agents, one at a time, so that a small study spreads over the pool. */
export function onPlace(step: Step): void {
  const { state } = step;
  const agents = [...state.agents.values()].filter((agent) => takesWork(state, agent));
  for (const find of state.duplicatesStragglers ? [findWaiting, findStraggler] : [findWaiting]) {
    for (let hungry = agents; hungry.length > 0; )
      hungry = hungry.filter((agent) => assignOne(step, agent, find));
  }
}
