// Which shard goes to which free slot.
import type { Code } from '#shared/code';
import type { Step } from './events.ts';
import { grantLease, send } from './leases.ts';
import type { Agent, Group, OpenStudy, State, Task } from './state.ts';
import { mayUse } from './studies.ts';

/** The device class on which the agent would run the code; undefined if it cannot. */
export function deviceClassFor({ offer }: Agent, code: Code): string | undefined {
  if ('digest' in code && !offer.digests.includes(code.digest)) return undefined;
  return offer.deviceClasses[code.kind];
}

const takesWork = (agent: Agent): boolean => agent.goneAtMs === undefined && !agent.draining;

const freeSlots = (state: State, agent: Agent): number =>
  agent.offer.slots - state.leasesByAgent.count(agent.id);

const runningClasses = (state: State, task: Task): string[] =>
  state.leasesByKey
    .get(task.shard.key)
    .filter(({ attempt }) => mayUse(task, attempt.studyId))
    .map(({ attempt }) => attempt.deviceClass);

/** The device class on which the agent would run every task of the group. */
function groupClassFor(agent: Agent, { tasks }: Group): string | undefined {
  const [first, ...others] = tasks.map((task) => deviceClassFor(agent, task.shard.code));
  return others.every((other) => other === first) ? first : undefined;
}

/** The classes that the group should stay on: where it runs, or else where it has results. Empty means any. */
function boundClasses(state: State, group: Group): string[] {
  const running = group.tasks.flatMap((task) => runningClasses(state, task));
  const finished = group.tasks.flatMap((task) => [...task.results.keys()]);
  // Once a class has left the pool, or all its agents have failed the group, the whole group may run on another.
  const isViable = (deviceClass: string): boolean =>
    [...state.agents.values()].some(
      (agent) => !agent.draining && groupClassFor(agent, group) === deviceClass && !hasFailed(agent, group),
    );
  const stillRunning = group.tasks.some((task) => task.failedOn.length > 0)
    ? running.filter(isViable)
    : running;
  return stillRunning.length > 0 ? stillRunning : finished.filter(isViable);
}

const failuresOn = (agent: Agent, { tasks }: Group): number =>
  tasks.reduce((sum, task) => sum + task.failedOn.filter((id) => id === agent.id).length, 0);

const hasFailed = (agent: Agent, group: Group): boolean => failuresOn(agent, group) > 0;

/** A group with a failed shard goes to the agent that has failed it least. */
function belongsElsewhere(state: State, group: Group, agent: Agent, bound: string[]): boolean {
  const failures = failuresOn(agent, group);
  return (
    failures > 0 &&
    [...state.agents.values()].some((other) => {
      const deviceClass = groupClassFor(other, group);
      const fits = deviceClass !== undefined && (bound.length === 0 || bound.includes(deviceClass));
      return fits && takesWork(other) && failuresOn(other, group) < failures;
    })
  );
}

function findWork(
  state: State,
  study: OpenStudy,
  agent: Agent,
): { task: Task; deviceClass: string } | undefined {
  for (const group of study.groups) {
    const deviceClass = groupClassFor(agent, group);
    if (deviceClass === undefined) continue;
    const task = group.tasks.find(
      (candidate) =>
        !candidate.results.has(deviceClass) && !runningClasses(state, candidate).includes(deviceClass),
    );
    if (!task) continue;
    const bound = boundClasses(state, group);
    if (bound.length > 0 && !bound.includes(deviceClass)) continue;
    if (!belongsElsewhere(state, group, agent, bound)) return { task, deviceClass };
  }
  return undefined;
}

/** Gives the agent one shard, from the study that has the fewest running. */
function assignOne(step: Step, agent: Agent): boolean {
  const { state } = step;
  const running = (study: OpenStudy): number => state.leasesByStudy.count(study.id);
  for (const study of [...state.studies.values()].sort((a, b) => running(a) - running(b))) {
    const work = findWork(state, study, agent);
    if (!work) continue;
    const { shard } = work.task;
    const id = `${state.epoch}-${(state.attemptsStarted++).toString(36)}`;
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
  let hungry = [...state.agents.values()].filter(takesWork);
  while (hungry.length > 0) {
    hungry = hungry.filter((agent) => freeSlots(state, agent) > 0 && assignOne(step, agent));
  }
}

/** Why none of a study's shards can start, or null if some can or do. */
export function waitingFor(state: State, studyId: string): string | null {
  const [group] = state.studies.get(studyId)?.groups ?? [];
  if (!group || state.leasesByStudy.count(studyId) > 0) return null;
  const agents = [...state.agents.values()].filter(takesWork);
  if (agents.length === 0) return 'an agent to join';
  if (agents.some((agent) => groupClassFor(agent, group) !== undefined)) return 'a free slot';
  if (group.tasks.some(({ shard }) => shard.code.kind === 'python')) return 'an agent that has Python';
  return 'an agent with the same build of this track and the kit as the submitter';
}
