// Whether a study with `max_seeds` has its verdict.

import { looksOf, type System } from '../model/study.ts';
import { comparisonsOf } from '../model/tasks.ts';
import { areIdentical, sequentialTest, withinMargin } from '../stats/comparison.ts';
import { holm } from '../stats/holm.ts';
import { ALPHA } from '../stats/power.ts';
import type { SequentialTest } from '../stats/sequential.ts';
import type { Pair } from '../stats/sign-flip.ts';
import { mean } from '../stats/summary.ts';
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
