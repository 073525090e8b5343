import { expect, it } from 'vitest';
import { ideaWins, makeStudy, reportOf, system } from '../../test/support/studies.ts';
import { renderReport } from '../node/report-formats.ts';
import { metricTables } from './metric-tables.ts';

const withMetrics = (more, keys) =>
  reportOf(makeStudy(keys), (shard) => ({ ...ideaWins(shard), ...more(shard) }));
const rowOf = (report, name) => report.exploratory_metrics.find(({ metric }) => metric === name);

it('gives every metric its means, difference and interval, marked as exploratory', () => {
  const report = withMetrics(({ system: name, seed }) => ({ norm: name === 'idea' ? 2 * seed : seed }));
  // The differences are 0 to 7, whose standard error is the root of 3/4. t(0.975, 7) is 2.3646.
  expect(rowOf(report, 'norm')).toEqual({
    metric: 'norm',
    system: 'idea',
    baseline: 3.5,
    idea: 7,
    difference: 3.5,
    n_pairs: 8,
    ci95: [expect.closeTo(1.452, 3), expect.closeTo(5.548, 3)],
  });
  expect(rowOf(report, 'loss').ci95).toEqual(report.bench_report.comparison.ci95);
  for (const format of ['md', 'html'])
    expect([...renderReport(report, format)].join('')).toMatch(/exploratory.*norm.*\+1\.452 to \+5\.548/s);
});

it('leaves diverged pairs out and says so, and keeps a metric that only one side has', () => {
  const report = withMetrics(({ system: name, seed }) =>
    name === 'idea' ? { norm: seed, gate: 1, ...(seed === 7 && { loss: Number.NaN }) } : { norm: seed },
  );
  expect(metricTables(report, 'brief')[0].rows).toEqual([
    ['norm', '3.000', '3.000', '0', '0 to 0', '7 of 8'],
    ['gate', 'n/a', '1.000', 'n/a', 'n/a', '0 of 8'],
  ]);
});

it('keeps a thousand metrics in JSON, and shows the scores among them first', () => {
  const layers = Object.fromEntries(Array.from({ length: 998 }, (_, layer) => [`layer${layer}`, layer]));
  const systems = ['baseline', 'a', 'b'].map((name) => system(name, [0.2]));
  const report = withMetrics(() => ({ ...layers, val_acc: 0.5 }), { systems });
  const [{ rows, omitted }] = metricTables(report);
  expect([report.exploratory_metrics.length, rows.length, omitted]).toEqual([2000, 64, 1936]);
  expect(rows.slice(1, 4).map((row) => row.slice(0, 2).join())).toEqual(['loss,b', 'val_acc,a', 'val_acc,b']);
});

it('has no table where the verdict shows the only metric', () => {
  expect(metricTables(withMetrics(() => ({})))).toEqual([]);
});
