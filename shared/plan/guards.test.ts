import { describe, expect, it } from 'vitest';
import { ideaWins, makeStudy, reportOf, system } from '../../test/support/studies.ts';
import { renderReport } from '../node/report-formats.ts';
import { reportFigures } from '../report/figures/report.ts';
import { randomStream } from '../util/random.ts';
import { judgeGuard } from './guards.ts';
import { UNREACHED } from './scores.ts';

const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
const guardOn = (metric, value = 5, goal = 'minimize') => ({
  metric,
  goal,
  within: { value, percent: true },
});
const sequential = { firstPairs: 8, furtherSeeds: range(24, 8) };

/** The idea is better, and slower by `slower` on a cost of 100. */
const costing =
  (slower, noise = 0.5) =>
  (shard) => ({
    ...ideaWins(shard),
    cost:
      100 + (shard.system === 'idea' ? slower : 0) + noise * randomStream(shard.seed, shard.system).normal(),
  });
const guarded = (measure, keys) => reportOf(makeStudy({ guards: [guardOn('cost')], ...keys }), measure);

it.each([
  [1, true, 'helps', 'better'],
  [-20, true, 'helps', 'better'],
  [5, null, 'inconclusive', 'guard_not_shown'],
  [20, false, 'harms', 'guard_failed'],
])('a better idea that costs %i more has held %s', (slower, held, practical_verdict, shown) => {
  const report = guarded(costing(slower));
  expect(report).toMatchObject({
    worked: held === true,
    system_verdict: held ? 'worked' : 'failed',
    practical_verdict,
    winners: held ? ['idea'] : [],
    guards: [{ metric: 'cost', system: 'idea', within: '5%', difference: expect.closeTo(slower, 0), held }],
    bench_report: { comparison: { conclusion: 'better', system_worked: held === true, guards_held: held } },
  });
  expect(reportFigures(report).verdicts[0].conclusion).toBe(shown);
  for (const format of ['json', 'md', 'latex', 'html']) {
    const text = [...renderReport(report, format)].join('');
    expect(/significantly better|better \(significant\)|mathbf/.test(text), format).toBe(held === true);
    expect(text).toContain(`cost ${{ true: 'held', false: 'failed', null: 'is not shown to hold' }[held]}`);
  }
});

it('needs every guard, and names the one that failed', () => {
  const measure = (shard) => ({ ...costing(5)(shard), recall: shard.system === 'idea' ? 0.7 : 0.8 });
  const report = guarded(measure, { guards: [guardOn('cost'), guardOn('recall', 1, 'maximize')] });
  expect(report.guards.map(({ held }) => held)).toEqual([null, false]);
  expect(report.verdict).toMatch(
    /^idea scores better than baseline but does not win, because its guard on recall failed/,
  );
});

it('goes on while a better idea has a guard undecided, and no longer', () => {
  const pairsFor = (measure, keys) => guarded(measure, { sequential, ...keys }).bench_report.n_seeds;
  expect([1, 20, 5].map((slower) => pairsFor(costing(slower)))).toEqual([8, 8, 32]);
  expect(pairsFor(costing(5), { goal: 'maximize' })).toBe(8);
  const close = guarded(costing(2, 3), { sequential });
  expect(close.worked).toBe(true);
  expect(close.bench_report.n_seeds).toBeGreaterThan(8);
});

it('allows for its looks in the interval', () => {
  const widthOf = (keys) => {
    const [low, high] = guarded(costing(1), keys).guards[0].ci95;
    return high - low;
  };
  expect(widthOf({ sequential })).toBeGreaterThan(1.2 * widthOf({}));
});

describe('with values as given', () => {
  const NONE = Number.NaN;
  const varied = (level, length = 8) => range(length).map((seed) => level + seed / 100);
  const judged = (baseline, idea, { within = 5, diverged = {} } = {}) => {
    const side = (values, seeds = []) => ({
      values,
      scores: values.map((_, seed) => (seeds.includes(seed) ? NONE : 1)),
    });
    return judgeGuard(guardOn('cost', within), side(baseline, diverged.baseline), side(idea, diverged.idea));
  };

  it('judges a constant exactly, on any number of seeds, up to the limit itself', () => {
    expect(judged([0.7, 0.7], [0.735, 0.735]).held).toBe(true);
    expect(judged([1e9, 1e9], [1e9, 1e9], { within: 0 })).toMatchObject({ held: true, interval: [0, 0] });
    expect(judged([1e9, 1e9], [1e9 + 1, 1e9 + 1], { within: 0 }).held).toBe(false);
    expect(judged([9, 9, NONE], [9, 9, 9], { diverged: { baseline: [2] } }).held).toBe(true);
  });

  it('shows nothing from too few pairs', () => {
    expect(judged(varied(10, 5), varied(1, 5))).toMatchObject({ held: null, interval: null });
  });

  it('counts a diverged run of the idea against it, however cheap that was', () => {
    expect(judged(varied(10), varied(1), { diverged: { idea: [0, 1, 2] } }).held).toBeNull();
    expect(judged(varied(10), varied(1), { diverged: { idea: range(8) } }).held).toBe(false);
    expect(judged(varied(10, 12), varied(10, 12), { diverged: { idea: [0] } }).held).toBe(true);
  });

  it('learns nothing from a pair whose baseline diverged', () => {
    expect(judged(varied(10), varied(20), { diverged: { baseline: range(7) } }).held).toBeNull();
    expect(judged(varied(10), varied(20), { diverged: { baseline: [0] } }).held).toBe(false);
  });

  it('takes a target that is not reached for worse than any that is', () => {
    const never = Array(8).fill(UNREACHED);
    expect([judged(never, varied(9)).held, judged(varied(9), never).held]).toEqual([true, false]);
    expect(judged(Array(8).fill(5), [5, 5, ...never.slice(2)]).held).toBeNull();
  });
});

describe('winners', () => {
  const said = (report) =>
    ['md', 'latex', 'html'].map((format) => [...renderReport(report, format)].join(''));

  it('leaves out ideas that are no better, or whose guard failed', () => {
    const systems = ['baseline', 'a', 'idea', 'b', 'same'].map((name) => system(name, [0.2]));
    const report = guarded(
      (shard) => costing(20)({ ...shard, system: shard.system.replace('same', 'baseline') }),
      { systems },
    );
    expect(report.winners).toEqual(['a', 'b']);
    for (const text of said(report)) expect(text).toContain('Winners: a, b.');
    expect(reportFigures(report).ranking.rows.map((row) => row.at(-1))).toContain('guard failed');
  });

  it('have won on every task', () => {
    const systems = ['x', 'y'].flatMap((task) =>
      ['baseline', 'a', 'b'].map((name) => ({ ...system(`${task}/${name}`, [0.2]), task })),
    );
    const report = reportOf(makeStudy({ systems }), (shard) =>
      ideaWins({ ...shard, system: /baseline|y\/b/.test(shard.system) ? 'baseline' : 'idea' }),
    );
    expect(report.winners).toEqual(['a']);
    for (const text of said(report))
      expect(text).toContain('Winner on every task: a. On some tasks only: b on x.');
  });
});
