// What running out of memory teaches about a config. Its other seeds are spared the same lesson.
import { configIdentity } from '#shared/model/config';
import type { Failure } from '#shared/model/shard';
import type { Attempt, Group, MemoryNeed, State, WorkItem } from './state.ts';
import { type Demand, venuesFor } from './venues.ts';

const NONE: MemoryNeed = {};

const nameOf = ({ shard }: WorkItem): string => shard.system + configIdentity(shard.config);

export function memoryNeedOf(item: WorkItem): MemoryNeed {
  const { memoryNeeds } = item.group.study;
  return (memoryNeeds.size > 0 && memoryNeeds.get(nameOf(item))) || NONE;
}

export const neediest = (items: readonly WorkItem[]): WorkItem =>
  items.find((item) => memoryNeedOf(item).wholeAgent) ??
  items.find((item) => memoryNeedOf(item).wholeGpu) ??
  (items[0] as WorkItem);

/** Where one side of a pair needs a larger card, the other follows it there. */
export function demandOf({ study, items, demand }: Group): Demand {
  if (study.memoryNeeds.size === 0) return demand;
  const outgrown = items.flatMap((item) => memoryNeedOf(item).outgrewMib ?? []);
  return outgrown.length > 0 ? { ...demand, outgrewMib: Math.max(...outgrown) } : demand;
}

function moreRoom(
  state: State,
  item: WorkItem,
  { agentId, seat }: Attempt,
  failure: Failure,
): MemoryNeed | undefined {
  const offer = state.agents.get(agentId)?.offer;
  if (failure.exhausted === 'host' || seat.gpus.length === 0)
    return seat.wholeAgent || offer?.slots === 1 ? undefined : { wholeAgent: true };
  if (seat.share < 1) return { wholeGpu: true };
  const outgrewMib = offer?.gpus.find(({ id }) => id === seat.gpus[0])?.memoryMib ?? 0;
  const demand = { ...demandOf(item.group), outgrewMib };
  if (![...state.agents.values()].some((agent) => venuesFor(agent.offer, demand).length > 0))
    return undefined;
  return { wholeGpu: true, outgrewMib: Math.max(outgrewMib, memoryNeedOf(item).outgrewMib ?? 0) };
}

/** Whether the next attempt gets more memory than this one had, in which case its failure is not the shard's. */
export function makeRoomAfter(state: State, item: WorkItem, attempt: Attempt, failure: Failure): boolean {
  const wanted = failure.exhausted && moreRoom(state, item, attempt, failure);
  if (wanted) item.group.study.memoryNeeds.set(nameOf(item), { ...memoryNeedOf(item), ...wanted });
  return Boolean(wanted);
}
