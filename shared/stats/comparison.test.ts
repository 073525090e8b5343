import { describe, expect, it } from 'vitest';
import { referenceStudies } from '../../test/support/reference-studies.ts';
import { judge } from '../plan/judge.ts';
import { PairedTest, pairedStatistics, verdictOf, withinMargin } from './comparison.ts';
import { holm } from './holm.ts';
import { criticalEffect, detectableEffect, fewestPairs } from './power.ts';
import { signTest } from './sign-test.ts';
import { populationSd } from './summary.ts';

const zip = (baseline, idea) => baseline.map((value, index) => ({ baseline: value, idea: idea[index] }));

function compare(baseline, idea, goal = 'minimize') {
  const side = (scores) => ({ scores, witnesses: [], guards: [] });
  const [{ test, conclusion }] = judge({ goal }, [{ baseline: side(baseline), idea: side(idea) }]);
  return { ...pairedStatistics(test), ...verdictOf(conclusion) };
}

describe.each(referenceStudies)('the reference study $name', (study) => {
  const comparison = compare(study.baseline, study.idea);

  it('has the same difference, wins, spreads and verdict', () => {
    expect(comparison.delta_mean / study.delta_mean).toBeCloseTo(1, 12);
    expect(comparison).toMatchObject({
      idea_wins: study.idea_wins,
      verdict: study.verdict,
      test: 'sign-flip',
    });
    expect(populationSd(study.baseline) / study.baselineStd).toBeCloseTo(1, 12);
    expect(populationSd(study.idea) / study.ideaStd).toBeCloseTo(1, 12);
  });

  it('has its mde within 0.02%', () => {
    expect(Math.abs(comparison.mde / study.mde - 1)).toBeLessThan(0.0002);
    expect(Math.abs(comparison.mde_rel_pct / study.mde_rel_pct - 1)).toBeLessThan(0.0002);
  });

  it('has the exact p, and an interval that excludes 0', () => {
    expect(comparison.p_value).toBe(study.extremePatterns / 256);
    expect(comparison.ci95[1]).toBeLessThan(0);
  });
});

describe('a comparison', () => {
  const baseline = [1, 2, 3, 4, 5, 6, 7, 8];
  const higher = [1.1, 2.3, 3.2, 4.4, 5.1, 6.5, 7.2, 8.3];

  it('follows the goal', () => {
    expect(compare(baseline, higher, 'maximize')).toMatchObject({
      conclusion: 'better',
      idea_wins: 8,
      system_worked: true,
    });
    expect(compare(baseline, higher)).toMatchObject({
      verdict: 'idea worse (significant)',
      idea_wins: 0,
      system_worked: false,
    });
  });

  it('cannot be significant, and has no interval, below 6 pairs', () => {
    expect(compare(baseline.slice(0, 5), higher)).toMatchObject({
      p_value: 0.0625,
      ci95: null,
      conclusion: 'inconclusive',
    });
    expect(compare(baseline.slice(0, 6), higher).ci95).toEqual([expect.closeTo(0.1), expect.closeTo(0.5)]);
  });

  it('has no spread with one pair, and no relative mde against a mean of 0', () => {
    expect(compare([1], [2])).toMatchObject({ delta_mean: 1, p_value: 1, mde: null, mde80: null });
    expect(compare([-1, 1], [0, 3]).mde_rel_pct).toBeNull();
  });

  it('does not count a difference of rounding as a win', () => {
    expect(compare(Array(8).fill(0.1 + 0.2), Array(8).fill(0.3))).toMatchObject({ idea_wins: 0, p_value: 1 });
  });

  it('uses the sign test over untied pairs once a run diverges', () => {
    const diverging = [Number.NaN, Infinity, Number.NaN, 9, 9, 9, 9, 9];
    expect(compare(diverging, [Number.NaN, 2, 3, 4, 5, 6, 7, 8])).toEqual({
      delta_mean: null,
      idea_wins: 7,
      idea_losses: 0,
      n_pairs: 8,
      per_seed_diffs: [null, null, null, -5, -4, -3, -2, -1],
      p_value: 2 / 128,
      ci95: null,
      mde: null,
      mde_rel_pct: null,
      mde80: null,
      test: 'sign',
      verdict: 'idea better (significant)',
      system_worked: true,
      conclusion: 'better',
    });
  });

  it('counts an infinity in the right direction as a loss', () => {
    expect(compare(baseline, Array(8).fill(Infinity), 'maximize').conclusion).toBe('worse');
  });

  it('is within a margin only if the whole interval is', () => {
    const { interval } = new PairedTest(
      zip([10, 10, 10, 10, 10, 10], [10.1, 9.9, 10.2, 9.8, 10.05, 9.95]),
      'minimize',
    );
    expect(withinMargin(interval, { value: 2.1, percent: true }, 10)).toBe(true);
    expect(withinMargin(interval, { value: 0.19, percent: false }, 10)).toBe(false);
  });

  it('keeps a finite spread for values whose squares overflow', () => {
    expect(populationSd([1e200, 3e200]) / 1e200).toBeCloseTo(1);
  });
});

// The expected values are SciPy's.
it.each([
  [2, 12.7062, 16.3334],
  [3, 4.30265, 5.6535],
  [8, 2.36462, 3.2698],
  [30, 2.04523, 2.8987],
  [1000, 1.96234, 2.8043],
])('knows the t-test at %i pairs', (pairs, critical, detectable) => {
  expect(criticalEffect(pairs) / critical).toBeCloseTo(1, 5);
  expect(detectableEffect(pairs, 0.8) / detectable).toBeCloseTo(1, 3);
});

it('gives the exact sign test, also for thousands of pairs', () => {
  expect([signTest(0, 0), signTest(4, 4), signTest(7, 1), signTest(0, 6)]).toEqual([1, 1, 18 / 256, 2 / 64]);
  expect(signTest(1100, 1000)).toBeCloseTo(0.0307207, 6);
});

it("adjusts by Holm's method", () => {
  expect(holm([0.04, 0.01, 0.03, 0.6])).toEqual([0.09, 0.04, 0.09, 0.6]);
});

it('needs more pairs for more comparisons', () => {
  expect([1, 2, 3, 4].map(fewestPairs)).toEqual([6, 7, 7, 8]);
});
