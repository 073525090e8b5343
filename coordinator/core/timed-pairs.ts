// In a claim about time, the runs of a pair take turns on one seat. Such a round counts whole or not at all.
import type { Group, KnownResult, Lease, State, WorkItem } from './state.ts';

export const runsInRounds = ({ study, phase }: Group): boolean => phase === 'pair' && study.timed.pair;

/** Those of the group's round, if one is under way. */
export const roundLeases = (state: State, { study, items }: Group): Lease[] =>
  items
    .flatMap(({ shard }) => state.leasesByKey.get(shard.key))
    .filter(({ attempt }) => attempt.studyId === study.id && attempt.seat.backToBack);

/** Whether each of the group's shards has run on that seat, or is still to. */
export function isRoundIntact(state: State, group: Group, seatId: string): boolean {
  const leases = roundLeases(state, group).filter(({ seat }) => seat.id === seatId);
  return group.items.every(
    ({ shard, results }) =>
      results.some(({ round }) => round === seatId) ||
      leases.some(({ attempt }) => attempt.key === shard.key),
  );
}

/** The items as they would be with only one round's results, for each round that has any. */
export function itemsByRound(items: readonly WorkItem[]): WorkItem[][] {
  const rounds = new Set(items[0]?.results.flatMap(({ round }) => round ?? []));
  const inRound = (id: string, results: KnownResult[]) => results.filter(({ round }) => round === id);
  return [...rounds].map((id) => items.map((item) => ({ ...item, results: inRound(id, item.results) })));
}

export const hasWholeRound = ({ items }: Group): boolean =>
  itemsByRound(items).some((round) => round.every(({ results }) => results.length > 0));
