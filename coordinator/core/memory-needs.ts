// What running out of memory teaches about a config. Its other seeds are spared the same lesson.
import { configIdentity } from '#shared/model/config';
import type { Failure } from '#shared/model/shard';
import type { Appetite, Attempt, Group, State, Task } from './state.ts';
import { type Demand, venuesFor } from './venues.ts';

const NONE: Appetite = {};

const nameOf = ({ shard }: Task): string => shard.system + configIdentity(shard.config);

export function appetiteOf(task: Task): Appetite {
  const { appetites } = task.group.study;
  return (appetites.size > 0 && appetites.get(nameOf(task))) || NONE;
}

/** Where one side of a pair needs a larger card, the other follows it there. */
export function demandOf({ study, tasks, demand }: Group): Demand {
  if (study.appetites.size === 0) return demand;
  const outgrown = tasks.flatMap((task) => appetiteOf(task).outgrewMib ?? []);
  return outgrown.length > 0 ? { ...demand, outgrewMib: Math.max(...outgrown) } : demand;
}

function moreRoom(
  state: State,
  task: Task,
  { agentId, seat }: Attempt,
  failure: Failure,
): Appetite | undefined {
  const offer = state.agents.get(agentId)?.offer;
  if (failure.exhausted === 'host' || seat.gpus.length === 0)
    return seat.wholeAgent || offer?.slots === 1 ? undefined : { wholeAgent: true };
  if (seat.share < 1) return { wholeGpu: true };
  const outgrewMib = offer?.gpus.find(({ id }) => id === seat.gpus[0])?.memoryMib ?? 0;
  const demand = { ...demandOf(task.group), outgrewMib };
  if (![...state.agents.values()].some((agent) => venuesFor(agent.offer, demand).length > 0))
    return undefined;
  return { wholeGpu: true, outgrewMib: Math.max(outgrewMib, appetiteOf(task).outgrewMib ?? 0) };
}

/** Whether the next attempt gets more memory than this one had, in which case its failure is not the shard's. */
export function makeRoomAfter(state: State, task: Task, attempt: Attempt, failure: Failure): boolean {
  const wanted = failure.exhausted && moreRoom(state, task, attempt, failure);
  if (wanted) task.group.study.appetites.set(nameOf(task), { ...appetiteOf(task), ...wanted });
  return Boolean(wanted);
}
