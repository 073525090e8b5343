// Whether an idea keeps a second metric from getting worse by more than a stated amount.
import { absoluteAmount } from '../model/amount.ts';
import type { Guard, Looks } from '../model/study.ts';
import { bothFinite, type Held, PairedTest } from '../stats/comparison.ts';
import type { Interval, Pair } from '../stats/sign-flip.ts';
import { isConstant, mean } from '../stats/summary.ts';
import { DIVERGED, UNREACHED } from './scores.ts';

/** One system's paired runs, in seed order. */
export interface GuardedRuns {
  /** On the guard's metric. */
  values: readonly number[];
  /** On the study's, which say what has diverged. */
  scores: readonly number[];
}

export interface GuardJudgement {
  guard: Guard;
  /** The pairs in which both runs have a value. */
  pairs: Pair[];
  /** `within`, in the metric's own units. */
  allowed: number;
  interval: Interval | null;
  held: Held;
}

/** So that a difference of just the stated amount holds, however its last bit was rounded. */
const SLACK = 1e-12;

/** A diverged run may have stopped at once, so its time or memory says nothing. */
const usable = ({ values, scores }: GuardedRuns): number[] =>
  values.map((value, index) => (Number.isNaN(scores[index]) ? DIVERGED : value));

/** What every seed gave, as with a count of parameters. A diverged run may lack it. */
function constantOf({ values, scores }: GuardedRuns): number | undefined {
  const known = values.filter((value, index) => Number.isFinite(value) || !Number.isNaN(scores[index]));
  return isConstant(known) ? known[0] : undefined;
}

/** Where some values are missing, by how many pairs keep the limit. A baseline with no value sets none. */
function heldByCount(pairs: readonly Pair[], keeps: (pair: Pair) => boolean, looks: Looks | undefined): Held {
  const [kept, broken, unknown] = [
    { baseline: DIVERGED, idea: 0 },
    { baseline: 0, idea: DIVERGED },
    { baseline: DIVERGED, idea: DIVERGED },
  ];
  const outcomes = pairs.map((pair): Pair => {
    if (Number.isFinite(pair.baseline)) return Number.isFinite(pair.idea) && keeps(pair) ? kept : broken;
    return pair.baseline === UNREACHED && Number.isFinite(pair.idea) ? kept : unknown;
  });
  const test = new PairedTest(outcomes, 'minimize', { looks });
  return test.rejects ? test.direction === 'better' : null;
}

export function judgeGuard(
  guard: Guard,
  baseline: GuardedRuns,
  idea: GuardedRuns,
  looks: Looks | undefined,
): GuardJudgement {
  const [from, to] = [constantOf(baseline), constantOf(idea)];
  const isExact = from !== undefined && to !== undefined;
  const own = usable(idea);
  const all = usable(baseline).map((value, index) =>
    isExact ? { baseline: from, idea: to } : { baseline: value, idea: own[index] ?? DIVERGED },
  );
  const pairs = all.filter(bothFinite);
  const reference = mean(all.map((pair) => pair.baseline).filter(Number.isFinite));
  const allowed = absoluteAmount(guard.within, reference);
  const isAllowed = (difference: number): boolean =>
    (guard.goal === 'minimize' ? difference : -difference) <= allowed + SLACK * Math.abs(reference);

  if (pairs.length < all.length) {
    const held = heldByCount(all, (pair) => isAllowed(pair.idea - pair.baseline), looks);
    return { guard, pairs, allowed, interval: null, held };
  }
  const interval: Interval | null = isExact
    ? [to - from, to - from]
    : new PairedTest(pairs, guard.goal, { looks }).interval;
  const [low = null, high] = interval?.map(isAllowed) ?? [];
  return { guard, pairs, allowed, interval, held: low === high ? low : null };
}

/** One that has failed settles it, whatever the others may yet show. */
export function allHeld(guards: readonly { held: Held }[]): Held {
  if (guards.some(({ held }) => held === false)) return false;
  return guards.every(({ held }) => held) || null;
}
