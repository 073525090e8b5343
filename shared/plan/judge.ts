// The one rule that turns paired scores into a conclusion. The plan stops by it, and the report states it.
import type { Amount } from '../model/amount.ts';
import type { Looks } from '../model/study.ts';
import type { Goal } from '../model/study-keys.ts';
import {
  areIdentical,
  type Conclusion,
  PairedTest,
  type Withheld,
  withinMargin,
} from '../stats/comparison.ts';
import { holm } from '../stats/holm.ts';
import { ALPHA, fewestPairs } from '../stats/power.ts';
import { mean } from '../stats/summary.ts';

export interface Question {
  goal: Goal;
  margin?: Amount;
  /** Where the number of pairs depends on their results. */
  looks?: Looks;
}

/** One system's paired runs, in seed order. */
export interface PairedScores {
  /** Of the metric, with NaN for a diverged run. */
  scores: readonly number[];
  /** Of `select_on`, which can show that a seed had an effect where the metric does not. */
  selectScores: readonly number[];
}

export interface Judgement {
  test: PairedTest;
  conclusion: Conclusion;
  withheld: Withheld | undefined;
  /** Its whole interval lies within the margin. */
  isSmall: boolean;
}

const isConstant = (values: readonly number[]): boolean =>
  values.length > 1 && values.every((value) => Number.isFinite(value) && value === values[0]);

export const ignoresSeed = ({ scores, selectScores }: PairedScores): boolean =>
  isConstant(scores) && isConstant(selectScores);

/** Holm's correction over all the ideas. */
export const adjustedPValues = (judgements: readonly Judgement[]): number[] =>
  holm(judgements.map(({ test }) => test.pValue));

/** Judges each idea only when it is asked for, since the plan needs no more than the first that is undecided. */
export function* judge(
  { goal, margin, looks }: Question,
  comparisons: readonly { baseline: PairedScores; idea: PairedScores }[],
): Generator<Judgement> {
  const tests = comparisons.map(({ baseline, idea }) => {
    const pairs = baseline.scores.map((score, index) => ({
      baseline: score,
      idea: idea.scores[index] ?? Number.NaN,
    }));
    // Copies of one pair are one pair, and would otherwise pass for a clean sweep.
    return new PairedTest(pairs, goal, { looks, areCopies: ignoresSeed(baseline) && ignoresSeed(idea) });
  });
  // A sequential p takes two dozen tests to find. One that is too large on its own changes no other's verdict.
  const isSignificant = (index: number): boolean =>
    tests.length === 1 || (holm(tests.map((test) => (test.rejects ? test.pValue : 1)))[index] ?? 1) < ALPHA;

  for (const [index, test] of tests.entries()) {
    const copies = test.areCopies ? 'seed_ignored' : undefined;
    const withheld = areIdentical(test.pairs) ? 'identical_systems' : copies;
    const isSmall =
      !withheld &&
      margin !== undefined &&
      withinMargin(test.interval, margin, mean(test.pairs.map(({ baseline }) => baseline)));
    const conclusion =
      test.rejects && isSignificant(index) ? test.direction : isSmall ? 'equivalent' : 'inconclusive';
    yield { test, conclusion, withheld, isSmall };
  }
}

/** Whether more seeds would add nothing. On a handful of pairs, equal scores may still be chance. */
export const isDecided = ({ conclusion, withheld, test }: Judgement): boolean =>
  withheld ? test.pairs.length >= fewestPairs(1) : conclusion !== 'inconclusive';
