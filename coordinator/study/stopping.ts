// Whether a study with `max_seeds` has its verdict.

import { areIdentical, sequentialTest, withinMargin } from '#shared/stats/comparison';
import { holm } from '#shared/stats/holm';
import { ALPHA } from '#shared/stats/power';
import type { SequentialTest } from '#shared/stats/sequential';
import type { Pair } from '#shared/stats/sign-flip';
import { mean } from '#shared/stats/summary';
import { looksOf, type System } from '#shared/study';
import { comparisonsOf } from '#shared/tasks';
import type { Board } from './board.ts';

/** For each idea, its pairs with its baseline, in seed order. */
export function pairsOn({ study, systems }: Board): Pair[][] {
  const scoresOf = ({ name }: System): number[] => [...(systems.get(name)?.scores.pair ?? [])];
  return comparisonsOf(study).map(({ baseline, idea }) => {
    const theirs = scoresOf(idea);
    return scoresOf(baseline).map((score, index) => ({ baseline: score, idea: theirs[index] ?? Number.NaN }));
  });
}

/** Every idea is better, worse or equivalent, or scores just as its baseline does, which more seeds would not mend. */
export function isDecided(board: Board): boolean {
  const { goal, margin } = board.study;
  const looks = looksOf(board.study);
  if (!looks) return true;
  const tests: { test: SequentialTest; isClosed: boolean }[] = [];
  for (const pairs of pairsOn(board)) {
    const test = sequentialTest(pairs, goal, looks);
    const baselineMean = mean(pairs.map(({ baseline }) => baseline));
    const isClosed =
      areIdentical(pairs) ||
      (margin !== undefined && withinMargin({ ci95: test.interval() }, margin, baselineMean));
    // A p takes two dozen tests to find, and most looks are settled by one.
    if (!isClosed && !test.rejects()) return false;
    tests.push({ test, isClosed });
  }
  const adjusted = tests.length === 1 ? [0] : holm(tests.map(({ test }) => test.pValue()));
  return tests.every(({ isClosed }, index) => isClosed || (adjusted[index] ?? 1) < ALPHA);
}
