// Why work has not started. Each answer completes "waiting for …".
import { boundClasses, fits, groupClassFor, hasFailures, takesWork } from './fit.ts';
import type { Group, State } from './state.ts';

function lackingAgent(state: State, group: Group): string {
  const agents = [...state.agents.values()].filter(
    (agent) => agent.goneAtMs === undefined && !agent.draining,
  );
  const code = group.tasks.map(({ shard }) => shard.code);
  if (agents.length === 0) return 'an agent to join';
  if (agents.some((agent) => groupClassFor(agent, group) !== undefined))
    return 'an agent that is not quarantined';
  if (agents.some(({ offer }) => code.every(({ kind }) => offer.deviceClasses[kind]))) {
    return 'an agent with the same build of this track and the kit as the submitter';
  }
  return agents.some(({ offer }) => offer.deviceClasses.command)
    ? 'an agent that has Python'
    : 'an agent that runs more than built-in tracks';
}

export function groupWaitsFor(state: State, group: Group): string {
  if (group.study.paused) return 'the study to be resumed';
  const able = [...state.agents.values()].filter(
    (agent) => takesWork(state, agent) && fits(agent, group, []),
  );
  if (able.length === 0) return lackingAgent(state, group);
  const [deviceClass] = boundClasses(state, group);
  if (deviceClass !== undefined) return `a free slot on ${deviceClass}, where the rest of its pair runs`;
  if (hasFailures(group)) return 'a free slot on the agent that has failed least';
  const outranked = [...state.studies.values()].some(
    (other) => other.priority > group.study.priority && !other.paused,
  );
  return outranked ? 'a free slot, behind a study of higher priority' : 'a free slot';
}

/** Null while any of its shards runs. */
export function studyWaitsFor(state: State, studyId: string): string | null {
  const [group] = state.studies.get(studyId)?.groups ?? [];
  return group && state.leasesByStudy.count(studyId) === 0 ? groupWaitsFor(state, group) : null;
}
