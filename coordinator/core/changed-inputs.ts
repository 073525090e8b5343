// Inputs that change while a study runs. What it has counted from the old ones is dropped, and runs again.
import { inputsOf } from '#shared/model/environment';
import { limits } from '#shared/model/limits';
import type { Step } from './events.ts';
import { ask } from './inspections.ts';
import type { Inspection, KnownResult } from './state.ts';

export const hasOutdatedInputs = ({ formerInputs }: Inspection, { environment = '' }: KnownResult): boolean =>
  formerInputs.size > 0 && Boolean(formerInputs.get(inputsOf(environment) ?? '')?.isOutdated);

/** Call it after an agent's answer. Returns whether some state of the inputs has now gone from the pool. */
export function noteInputs(step: Step, inspection: Inspection, agentId: string): boolean {
  const { inputsByAgent, formerInputs, byAgent, questions } = inspection;
  const now = inputsOf(byAgent.get(agentId)?.list.find(Boolean)?.id ?? '');
  const before = inputsByAgent.get(agentId);
  if (now === undefined) return false;
  inputsByAgent.set(agentId, now);
  const holdersOf = (inputs: string): string[] =>
    [...inputsByAgent].flatMap(([id, own]) =>
      own === inputs && (byAgent.has(id) || questions.has(id)) ? id : [],
    );
  if (formerInputs.get(now)?.isOutdated) formerInputs.delete(now);
  // Data that never holds still must not restart a study for ever. The report then warns.
  if (
    before !== undefined &&
    before !== now &&
    !formerInputs.has(before) &&
    formerInputs.size < limits.failuresPerShard
  ) {
    formerInputs.set(before, { isOutdated: false });
    // They may read the same file server, and would not look while they are idle.
    for (const agent of holdersOf(before).flatMap((id) => step.state.agents.get(id) ?? []))
      ask(step, inspection, agent);
  }
  const gone = [...formerInputs].filter(
    ([inputs, { isOutdated }]) => !isOutdated && holdersOf(inputs).length === 0,
  );
  for (const [, former] of gone) former.isOutdated = true;
  return gone.length > 0;
}
