// Which results a study may count. The runs of a pair come from one platform, and a cached pair only from an
// environment that the pool still has. Tuning is reused more freely, since it only chooses a config.
import { agreesWith, inputsOf } from '#shared/model/environment';
import type { Phase } from '#shared/model/study';
import { NO_ENVIRONMENTS } from './inspections.ts';
import type { Environments, Inspection, KnownResult, Platform, WorkItem } from './state.ts';

/** The study that asks, or a forecast of one. */
export interface Asker {
  id: string;
  inspection: Inspection;
  agentsDueAtMs?: number;
}

type Holder = Pick<WorkItem, 'results' | 'environmentIndex'>;

function ranIn(
  asker: Asker,
  result: KnownResult,
  index: number,
  { list, opaqueAgentId }: Environments,
): boolean {
  if (index < 0) return true;
  const environment = list[index];
  if (result.environment !== undefined) return result.environment === environment?.id;
  if (opaqueAgentId !== undefined) return result.agentId === opaqueAgentId || result.studyId !== asker.id;
  return environment !== undefined && agreesWith(result.runtime ?? {}, environment);
}

export const resultOn = (
  asker: Asker,
  { results, environmentIndex }: Holder,
  platform: Platform,
): KnownResult | undefined =>
  results.find(
    (result) =>
      result.deviceClass === platform.deviceClass &&
      ranIn(asker, result, environmentIndex, platform.environments),
  );

/** Those on which a result could have been made, of all that the pool has had since the study opened. */
export function platformsOf(asker: Asker, result: KnownResult, index: number): Platform[] {
  const { codes, seen, seenWith } = asker.inspection;
  const candidates = result.environment === undefined ? [...seen.values()] : seenWith.get(result.environment);
  return (codes.length === 0 ? [NO_ENVIRONMENTS] : candidates)
    .filter((environments) => ranIn(asker, result, index, environments))
    .map((environments) => ({ deviceClass: result.deviceClass, environments }));
}

const isInPool = ({ environments }: Platform): boolean =>
  environments === NO_ENVIRONMENTS || environments.agentIds.size > 0;

/** With no agent to hold it against, an environment stands. Data may have changed all the same, so inputs wait for one. */
function isTakenOnTrust({ inspection, agentsDueAtMs }: Asker, result: KnownResult): boolean {
  const { byAgent, questions } = inspection;
  const hasInputs = inputsOf(result.environment ?? '') !== undefined;
  return byAgent.size + questions.size === 0 && agentsDueAtMs === undefined && !hasInputs;
}

const isCurrent = (asker: Asker, result: KnownResult, index: number): boolean =>
  result.studyId === asker.id ||
  platformsOf(asker, result, index).some(isInPool) ||
  isTakenOnTrust(asker, result);

function hasCurrentInputs({ inspection }: Asker, { environment = '' }: KnownResult): boolean {
  const inputs = inputsOf(environment);
  if (inputs === undefined) return true;
  return [...inspection.seen.values()].some(
    ({ list, agentIds }) => agentIds.size > 0 && list.some((each) => each && inputsOf(each.id) === inputs),
  );
}

/** The result that one shard could count, leaving the rest of its pair aside. */
export const usableResult = (
  asker: Asker,
  phase: Phase,
  { results, environmentIndex }: Holder,
): KnownResult | undefined =>
  results.find((result) => isCurrent(asker, result, environmentIndex)) ??
  (phase === 'tune' ? results.find((result) => hasCurrentInputs(asker, result)) : undefined);

/** By their own records, which is all there is where no agent has their environment. */
function areAlike(a: KnownResult, b: KnownResult): boolean {
  const theirs = b.runtime ?? {};
  const agree = Object.entries(a.runtime ?? {}).every(
    ([name, version]) => (theirs[name] ?? version) === version,
  );
  return a.deviceClass === b.deviceClass && a.environment === b.environment && agree;
}

const areAll = (results: (KnownResult | undefined)[]): results is KnownResult[] => results.every(Boolean);

/** A result for each of a group's items, if they can be counted together. */
export function resultsToCount(
  asker: Asker,
  phase: Phase,
  items: readonly Holder[],
): KnownResult[] | undefined {
  const [first] = items;
  if (!first || items.some(({ results }) => results.length === 0)) return undefined;
  if (phase === 'tune') {
    const results = items.map((item) => usableResult(asker, phase, item));
    return areAll(results) ? results : undefined;
  }
  // An agent may leave once it has done its part, and that part must not be lost.
  const isOwn = (results: KnownResult[]): boolean => results.some(({ studyId }) => studyId === asker.id);
  for (const result of first.results) {
    for (const platform of platformsOf(asker, result, first.environmentIndex)) {
      const results = items.map((item) => resultOn(asker, item, platform));
      if (areAll(results) && (isInPool(platform) || isOwn(results))) return results;
    }
    // Systems with setups of their own have environments of their own, which only an agent can show to belong together.
    if (asker.inspection.codes.length !== 1) continue;
    const alike = items.map(({ results }) => results.find((other) => areAlike(result, other)));
    if (
      areAll(alike) &&
      ((isOwn(alike) && result.environment !== undefined) || isTakenOnTrust(asker, result))
    )
      return alike;
  }
  return undefined;
}
