import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { NOT_REACHED } from '#shared/model/reading';
import { runsCsv } from '#shared/report/formats/csv';
import { jsonText } from '#shared/util/text';
import { compared, warning } from '../../test/support/compared.ts';
import { CODE, ideaWins, makeStudy, reportOf, system } from '../../test/support/studies.ts';

const csvText = (runs) => [...runsCsv(runs)].join('');

const withVal = (shard) => ({ ...ideaWins(shard), val: ideaWins(shard).loss + 1 });
const derive = { steps: { kind: 'first', of: 'loss', side: 'below', target: 1, unit: 'steps' } };
const racers = ['baseline', 'idea'].map((name) => ({
  ...system(name),
  code: { ...CODE, reading: { ...CODE.reading, derive } },
}));
const race = (stepsOf) =>
  reportOf(makeStudy({ metric: 'steps', selectOn: 'steps', systems: racers }), (shard) => ({
    ...ideaWins(shard),
    steps: stepsOf(shard),
  }));
const STUDIES = {
  'runs that are not reached': race(({ system, lr, seed }) =>
    lr === 0.1 || (system === 'baseline' && seed === 3) ? NOT_REACHED : 100 * system.length + lr + seed,
  ),
  fresh: reportOf(makeStudy(), ideaWins),
  reuse: reportOf(makeStudy({ protocol: 'reuse', tuningSeeds: [0, 1, 2, 3] }), ideaWins),
  'several ideas': reportOf(
    makeStudy({ systems: [system('baseline', [0.2]), system('-b, "c"'), system('=a')] }),
    ideaWins,
  ),
  'a run in which only select_on diverged': reportOf(makeStudy({ selectOn: 'val' }), (shard) => ({
    ...withVal(shard),
    ...(shard.system === 'idea' && shard.seed === 3 && { val: Number.NaN }),
  })),
};

const REPEATED = [
  ...['verdict', 'worked', 'winners', 'margin', 'guards', 'exploratory_metrics'],
  ...['systems', 'comparisons', 'warnings', 'runs', 'practical_verdict', 'definitions'],
];

describe.each(Object.entries(STUDIES))('our own files, with %s', (_, study) => {
  const same = ({ bench_report: { comparison, protocol }, comparisons, systems }) => ({
    comparison,
    comparisons: comparisons
      ?.map(({ task, ...rest }) => rest)
      .sort((a, b) => a.system.localeCompare(b.system)),
    systems: systems.map(({ sweep, ...rest }) => rest),
    protocol: { ...protocol, select_on: undefined },
  });

  it('runs.csv gives the same comparison, configs and runs', () => {
    const report = compared(csvText(study.runs), { metric: study.metric, goal: study.goal });
    expect(same(report)).toEqual(same(study));
    expect([report.runs, report.definitions]).toEqual([study.runs, {}]);
  });

  it('report.json gives the same report, with no flags', () => {
    const report = compared(jsonText(study), {}, 'report.json');
    for (const key of REPEATED) expect(report[key]).toEqual(study[key]);
    expect(report.bench_report.protocol).toEqual(study.bench_report.protocol);
  });

  it('bench_report.json gives the first comparison', () => {
    const { bench_report } = compared(jsonText(study.bench_report), {}, 'bench_report.json');
    expect(bench_report).toEqual({ ...study.bench_report, custom_track: expect.anything() });
  });
});

const guards = [{ metric: 'latency', goal: 'minimize', within: { value: 5, percent: true } }];
const guarded = reportOf(makeStudy({ guards }), (shard) => ({
  ...ideaWins(shard),
  latency: (shard.system === 'idea' ? 20 : 10) + shard.seed / 10,
}));

it.each([
  ['a broken guard', guarded, 'harms'],
  ['a margin', reportOf(makeStudy({ margin: { value: 50, percent: true } }), ideaWins), undefined],
  ['seeds that all take as many steps', race(({ system }) => 100 * system.length), 'helps'],
])('repeats from report.json a study with %s', (_, study, verdict) => {
  const report = compared(jsonText(study), {}, 'report.json');
  for (const key of REPEATED) expect(report[key]).toEqual(study[key]);
  if (verdict) expect(report.practical_verdict).toBe(verdict);
  else expect(report.how_to_run).toContain('--margin 50%');
});

it("keeps a report's doubts and guards for its own metric alone", () => {
  const warnings = [{ code: 'ambiguous_metric', message: 'Two readings.' }];
  const text = jsonText({ ...guarded, warnings, metric_resolution: 0.001 });
  expect(compared(text)).toMatchObject({ warnings, metric_resolution: 0.001, worked: false });
  const other = compared(text, { metric: 'latency', goal: 'maximize' });
  expect([warning(other, 'ambiguous_metric'), other.guards, other.worked]).toEqual([undefined, [], true]);
});

describe('with a report.json beside the file', () => {
  function beside(report, name, text, flags = {}) {
    const folder = mkdtempSync(join(tmpdir(), 'pairgrid-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, 'report.json'), jsonText(report));
    return compared(text, flags, join(folder, name));
  }

  it('says that the guards were not judged', () => {
    const said = (report, text) => beside(report, 'runs.csv', text, { metric: 'loss' }).limitations;
    const note = /guards on latency were not judged.*pairgrid compare .*report\.json/;
    expect(said(guarded, csvText(guarded.runs))).toMatch(note);
    expect(beside(guarded, 'bench_report.json', jsonText(guarded.bench_report)).limitations).toMatch(note);
    for (const report of [STUDIES.fresh, 'no report'])
      expect(said(report, csvText(STUDIES.fresh.runs))).not.toMatch('guards');
    expect(said(guarded, ['seed,baseline,idea', '0,1,2', '1,3,5'])).not.toMatch('guards');
  });

  it("tells a bench report's runs that were not reached, or says that it cannot", () => {
    const study = STUDIES['runs that are not reached'];
    const read = (report) => beside(report, 'bench_report.json', jsonText(study.bench_report));
    expect(read(study).systems[0].not_reached).toEqual([3]);
    expect(read(study).limitations).not.toMatch('diverged');
    expect(read(STUDIES.fresh).limitations).toMatch('or one that did not reach its target');
  });
});

it('does not guess which of the metrics in runs.csv the study judged', () => {
  expect(compared(csvText(STUDIES.fresh.runs)).metric).toBe('loss');
  expect(() => compared(csvText(reportOf(makeStudy(), withVal).runs))).toThrow(
    'Choose with --metric, from loss and val.',
  );
});

it("judges another of a report's metrics, but not by the study's goal", () => {
  const text = jsonText(reportOf(makeStudy(), withVal));
  expect(() => compared(text, { metric: 'val' })).toThrow('--goal');
  expect(compared(text, { metric: 'val', goal: 'maximize' }).practical_verdict).toBe('harms');
});

it('reads the runs.csv that it wrote itself', () => {
  const first = compared(['seed,baseline,idea', 'a,1,2', 'b,3,NaN'], { metric: 'seconds', goal: 'minimize' });
  const again = compared(csvText(first.runs), { goal: 'minimize' });
  expect([again.metric, again.runs]).toEqual(['seconds', first.runs]);
});

describe('a bench report', () => {
  const bench = {
    metric_direction: 'higher is better',
    baseline: { best_cfg: { lr: 0.1 }, full: { per_seed: [1, 2, 3] } },
    idea: { cfg: { lr: 0.2 }, per_seed: [2, 4, 6] },
    comparison: { p_value: 0.0081 },
  };
  const read = (changes, above = '') =>
    compared(above + jsonText({ bench_report: { ...bench, ...changes } }), {}, 'out.txt');

  it('is judged anew, below any lines of text', () => {
    const report = read({}, '[12:00] done\n{"step": 1, "loss": NaN}\nResult:\n');
    expect(report.bench_report.comparison).toMatchObject({ delta_mean: 2, idea_wins: 3, p_value: 0.25 });
    expect(report.systems.map(({ best_cfg }) => best_cfg)).toEqual([{ lr: 0.1 }, { lr: 0.2 }]);
    expect(warning(report, 'too_few_pairs')).toContain('3 pairs');
  });

  it('is put in the order of its seeds', () => {
    expect(read({ protocol: { paired_seeds: [9, 5, 7] } }).bench_report.comparison.per_seed_diffs).toEqual([
      2, 3, 1,
    ]);
  });

  it.each([
    [{ idea: { full_mean: 4 } }, 'no per-seed numbers for idea, so it cannot be compared'],
    [{ idea: { per_seed: [2, 4] } }, '3 values for baseline and 2 for idea'],
    [{ idea: { per_seed: [2, 'x', 6] } }, 'at idea.per_seed[1]'],
    [{ protocol: { paired_seeds: [1, 1, 2] } }, 'baseline has seed 1 twice'],
  ])('is refused with %j', (changes, message) => {
    expect(() => read(changes)).toThrow(message);
  });
});

it.each(['lr', 'loss', 'seed', 'phase', 'seconds', 'system', 'config.lr', 'mean', 'best', 'step', 'failed'])(
  'reads a runs.csv in which an idea is called %s',
  (name) => {
    const study = reportOf(makeStudy({ systems: [system('baseline'), system(name)] }), ideaWins);
    for (const flags of [{}, { idea: [name] }, { baseline: name }, { baseline: 'baseline', idea: [name] }]) {
      const { systems } = compared(csvText(study.runs), flags);
      expect(systems.find((each) => each.name === name).per_seed).toEqual(study.systems[1].per_seed);
    }
  },
);
