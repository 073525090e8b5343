import { expect, it } from 'vitest';
import { CODE, makeStudy, reportOf, system } from '../../test/support/studies.ts';
import { NOT_REACHED } from '../model/reading.ts';
import { renderReport } from '../node/report-formats.ts';

const derive = { steps: { kind: 'first', of: 'loss', side: 'below', target: 1, unit: 'steps' } };
const code = { ...CODE, reading: { ...CODE.reading, derive } };
const sequential = { firstPairs: 8, furtherSeeds: [8, 9, 10, 11, 12, 13, 14, 15] };
const codes = (report) => report.warnings.map((warning) => warning.code);
const text = (report, format) => [...renderReport(report, format)].join('');

function racing(stepsOf, keys) {
  const systems = ['baseline', 'idea'].map((name) => ({ ...system(name), code }));
  return reportOf(makeStudy({ metric: 'steps', selectOn: 'steps', systems, ...keys }), (shard) => ({
    steps: stepsOf(shard),
    loss: 1 + Math.abs(shard.lr - 0.2) + shard.seed / 100 + shard.system.length / 1000,
  }));
}

it('has a run that is not reached lose its pair and its tuning, and never calls it diverged', () => {
  const report = racing(({ system: name, lr, seed }) => {
    if (lr === 0.1 || (name === 'baseline' && seed === 3)) return NOT_REACHED;
    return (name === 'idea' ? 400 : 500) + 1000 * (lr - 0.2) + seed;
  });
  expect(report).toMatchObject({
    worked: true,
    bench_report: { comparison: { test: 'sign', idea_wins: 8 } },
  });
  expect(report.systems[0]).toMatchObject({ mean: null, not_reached: [3], best_cfg: { lr: 0.2 } });
  expect(report.systems[0].sweep[0]).toEqual({ cfg: { lr: 0.1 }, mean: null, diverged: 0, not_reached: 4 });
  expect(report.runs.filter((run) => run.not_reached && run.paired)).toMatchObject([
    { seed: 3, diverged: false },
  ]);
  expect(codes(report)).toEqual(['not_reached']);
  expect(report.verdict).toContain('the target was not reached in 0 runs of idea and 1 of baseline');
  for (const format of ['md', 'latex', 'html']) {
    expect(text(report, format)).toContain('not reached');
    expect(text(report, format)).toContain('steps is the first step at which loss is at or below 1.');
    expect(text(report, format)).not.toContain('diverged');
  }
  expect(text(report, 'csv')).toMatch(
    /seconds,not_reached,.*\nbaseline,3,pair,true,false,a,cpu,1,false,1,true,/s,
  );
});

it('tells the two apart in one study', () => {
  const report = racing(({ system: name, seed }) =>
    name === 'idea' && seed < 3 ? [Number.NaN, NOT_REACHED, NOT_REACHED][seed] : 500 + seed,
  );
  expect(report.metrics.idea).toContain('1 of 8 runs diverged, 2 of 8 runs not reached');
  expect(codes(report)).toEqual(['diverged', 'not_reached']);
});

it('tunes on select_on, though the metric is not reached', () => {
  const report = racing(({ seed }) => (seed < 1000 ? seed : NOT_REACHED), { selectOn: 'loss' });
  expect(report.systems[1].best_cfg).toEqual({ lr: 0.2 });
  expect(codes(report)).toEqual([]);
});

it('says when tuning had nothing to choose by', () => {
  expect(racing(({ seed }) => (seed < 1000 ? seed : NOT_REACHED)).warnings[0].message).toMatch(
    /^steps was not reached in any tuning run of baseline/,
  );
});

it.each([
  [NOT_REACHED, 'not_reached', 'no paired run reached the target'],
  [Number.NaN, 'diverged', 'every paired run diverged'],
])('gives no verdict, and adds no seeds, where every run is %s', (value, withheld, reason) => {
  const report = racing(() => value, { sequential });
  expect(report.bench_report.comparison).toMatchObject({ withheld, n_pairs: 8 });
  expect(report.verdict).toContain(`No verdict on idea, because ${reason}`);
  expect(new Set(codes(report))).toEqual(new Set([withheld]));
  expect(report.limitations).not.toContain('sign test');
});

it('takes an infinity that a run reports for diverged', () => {
  const report = reportOf(makeStudy(), () => ({ loss: Infinity }));
  expect(report.bench_report.comparison.withheld).toBe('diverged');
  expect(report.runs.filter((run) => !run.diverged || run.not_reached)).toEqual([]);
});

it('does not blame the seed or the system where runs that differ reach the target at one step', () => {
  expect(racing((shard) => (shard.system === 'idea' ? 400 : 500))).toMatchObject({
    worked: true,
    warnings: [],
  });
  expect(racing(() => 500)).toMatchObject({ practical_verdict: 'inconclusive', warnings: [] });
});
