// Asking agents which environment a study would find on them. Each is asked afresh for each study, since packages
// and data change while an agent runs.
import { codesToInspect } from '#shared/model/environment';
import { timing } from '#shared/model/limits';
import type { Finding } from '#shared/wire/protocol';
import type { Step } from './events.ts';
import { send } from './leases.ts';
import { type Agent, type Environments, Index, type Inspection } from './state.ts';
import { type Demand, venuesFor } from './venues.ts';

/** For code that reads nothing on its agent, to which all agents are alike. */
export const NO_ENVIRONMENTS: Environments = { key: '', list: [], agentIds: new Set() };

export function openInspection(step: Step, id: string, demand: Demand): Inspection {
  const inspection: Inspection = {
    codes: codesToInspect(demand.codes),
    demand,
    questions: new Map(),
    byAgent: new Map(),
    lacking: new Map(),
    inputsByAgent: new Map(),
    // A study that starts over must not take back what it has just dropped.
    formerInputs: step.state.inspections.get(id)?.formerInputs ?? new Map(),
    seen: new Map(),
    seenWith: new Index(),
  };
  step.state.inspections.set(id, inspection);
  for (const agent of step.state.agents.values()) ask(step, inspection, agent);
  return inspection;
}

export function forgetAnswer({ byAgent, lacking, questions }: Inspection, agentId: string): void {
  byAgent.get(agentId)?.agentIds.delete(agentId);
  for (const answers of [byAgent, lacking, questions]) answers.delete(agentId);
}

function record(inspection: Inspection, agentId: string, found: Omit<Environments, 'agentIds'>): void {
  let environments = inspection.seen.get(found.key);
  if (!environments) {
    environments = { ...found, agentIds: new Set() };
    inspection.seen.set(found.key, environments);
    for (const each of found.list) if (each) inspection.seenWith.add(each.id, environments);
  }
  environments.agentIds.add(agentId);
  inspection.byAgent.set(agentId, environments);
}

/** The agent gets no more of that work until it has answered. */
export function ask(step: Step, inspection: Inspection, { id, offer }: Agent): void {
  forgetAnswer(inspection, id);
  if (inspection.codes.length === 0 || venuesFor(offer, inspection.demand).length === 0) return;
  if (!offer.environments) {
    record(inspection, id, { key: `agent ${id}`, list: [], opaqueAgentId: id });
    return;
  }
  inspection.questions.set(id, `${step.state.epoch}-${++step.state.questionsAsked}`);
  inspection.dueAtMs = step.nowMs + timing.inspectionMs;
  repeatQuestion(step, inspection, id);
}

export function repeatQuestion(step: Step, { questions, codes }: Inspection, agentId: string): void {
  const question = questions.get(agentId);
  if (question !== undefined) send(step, agentId, { type: 'inspect', question, codes: [...codes] });
}

export function takeAnswer(inspection: Inspection, agentId: string, findings: readonly Finding[]): void {
  forgetAnswer(inspection, agentId);
  const [lacks] = findings.flatMap((finding) => ('lacks' in finding ? finding.lacks : []));
  if (lacks !== undefined) {
    inspection.lacking.set(agentId, lacks);
    return;
  }
  const list = findings.map((finding) => ('environment' in finding ? finding.environment : undefined));
  // What a setup will install on one agent says nothing of another.
  record(inspection, agentId, { key: list.map((each) => each?.id ?? agentId).join(), list });
}

export const awaitsAnswers = ({ questions, dueAtMs }: Inspection): boolean =>
  questions.size > 0 && dueAtMs !== undefined;

/** Undefined while the agent has not answered, or if it lacks an input. */
export const environmentsOn = (inspection: Inspection, agentId: string): Environments | undefined =>
  inspection.codes.length === 0 ? NO_ENVIRONMENTS : inspection.byAgent.get(agentId);
