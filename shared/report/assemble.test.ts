import { describe, expect, it } from 'vitest';
import { ideaWins, makeStudy, reportOf, reportOfRuns, runPlan, system } from '../../test/support/studies.ts';

const codes = (report) => report.warnings.map((warning) => warning.code);
const noise = (seed) => Math.sin(seed * 12.9898);

it('reports a clean win in the reference shape, with no warnings', () => {
  const report = reportOf(makeStudy(), ideaWins);
  expect(report).toMatchObject({
    worked: true,
    system_verdict: 'worked',
    practical_verdict: 'helps',
    system_judged: true,
    mechanism_ok: null,
    warnings: [],
    bench_report: {
      bench_version: 1,
      metric_direction: 'lower is better',
      n_seeds: 8,
      baseline: { best_cfg: { lr: 0.2 }, full: { mean: expect.closeTo(1.01625, 10), n: 8 } },
      idea: { best_cfg: { lr: 0.2 }, mean: expect.closeTo(0.9075, 10), n: 8 },
      comparison: { p_value: 2 / 256, idea_wins: 8, conclusion: 'better' },
      protocol: { paired_seeds: [0, 1, 2, 3, 4, 5, 6, 7], baseline_sweep_seeds: [1000, 1001, 1002, 1003] },
    },
  });
  expect(report.bench_report.baseline.sweep[0]).toEqual({
    cfg: { lr: 0.1 },
    mean: expect.closeTo(1.115),
    diverged: 0,
  });
  expect(report.verdict).toContain('mean loss 0.9075 against 1.016');
  expect(report).not.toHaveProperty('comparisons');
});

it('does not depend on the order in which runs arrived', () => {
  const study = makeStudy();
  const runs = runPlan(study, ({ seed, lr }) => ({ loss: noise(seed + lr) }));
  expect(reportOfRuns(study, runs.toReversed())).toEqual(reportOfRuns(study, runs));
});

it('says harms, no_effect or inconclusive where the idea did not work', () => {
  const close = ({ system, seed }) => ({ loss: 1 + noise(seed + system.length) / 1000 });
  const margin = { value: 1, percent: true };
  expect(reportOf(makeStudy({ goal: 'maximize' }), ideaWins)).toMatchObject({
    worked: false,
    practical_verdict: 'harms',
  });
  expect(reportOf(makeStudy({ margin }), close)).toMatchObject({
    system_verdict: 'failed',
    practical_verdict: 'no_effect',
  });
  expect(reportOf(makeStudy(), close).practical_verdict).toBe('inconclusive');
});

it('keeps a diverged run, as null, and counts it in the verdict', () => {
  const study = makeStudy({ selectOn: 'val_loss' });
  const report = reportOf(study, (shard) => {
    const { loss } = ideaWins(shard);
    return { loss, val_loss: shard.system === 'baseline' && shard.seed === 3 ? Number.NaN : loss };
  });
  expect(report.bench_report.baseline.full).toMatchObject({ mean: null, std: null, n: 8 });
  expect(report.bench_report.baseline.full.per_seed[3]).toBeNull();
  expect(report.bench_report.comparison).toMatchObject({ test: 'sign', p_value: 2 / 256, ci95: null });
  expect(report.verdict).toContain('0 runs of idea and 1 of baseline diverged');
  expect(report.runs.filter((run) => run.diverged)).toMatchObject([{ seed: 3, metrics: { val_loss: null } }]);
  expect(codes(report)).toEqual(['diverged']);
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
});

it('judges several ideas on the adjusted p', () => {
  const systems = [system('baseline'), system('a'), system('b')];
  const report = reportOf(makeStudy({ systems, seeds: [0, 1, 2, 3, 4, 5] }), ideaWins);
  const each = { p_value: 2 / 64, p_adjusted: 4 / 64, conclusion: 'inconclusive' };
  expect(report.comparisons).toMatchObject([
    { system: 'a', ...each },
    { system: 'b', ...each },
  ]);
  expect(codes(report)).toEqual(['too_few_pairs']);
});

describe('warnings', () => {
  it.each([
    ['too_few_pairs', { seeds: [0, 1, 2, 3, 4] }],
    ['grid_edge', { systems: [system('baseline', [0.2, 0.3, 0.4]), system('idea')] }],
    ['unequal_budgets', { systems: [system('baseline', [0.2]), system('idea')] }],
    [
      'unequal_budgets',
      {
        systems: [
          ['baseline', '1'],
          ['idea', '3'],
        ].map(([name, epochs]) => ({ ...system(name), configs: [{ lr: '0.2', epochs }] })),
      },
    ],
    ['selected_on_test', { selectOn: 'test_loss' }],
    ['within_margin', { margin: { value: 0.5, percent: false } }],
  ])('%s', (code, overrides) => {
    const measure = (shard) => ({ ...ideaWins(shard), test_loss: ideaWins(shard).loss });
    expect(codes(reportOf(makeStudy(overrides), measure))).toEqual([code]);
  });

  it('grid_edge is not given for a tie', () => {
    expect(codes(reportOf(makeStudy(), (shard) => ideaWins({ ...shard, lr: 0.2 })))).toEqual([]);
  });

  describe('grid_edge on two axes', () => {
    const warningsFor = (key, values, loss) => {
      const configs = ['0.1', '0.2', '0.3'].flatMap((lr) => values.map((value) => ({ lr, [key]: value })));
      const systems = ['baseline', 'idea'].map((name) => ({ ...system(name), configs }));
      const measure = (shard) => ({ loss: ideaWins({ ...shard, lr: 0.2 }).loss + loss(shard) });
      return reportOf(makeStudy({ systems }), measure).warnings[0].message;
    };

    it('is given though the winner ties on the other axis', () => {
      expect(warningsFor('wd', ['0.01', '0.1'], ({ lr }) => -lr)).toBe(
        'baseline did best at the largest lr (0.3) of its grid, so it may be under-tuned. Extend the grid past that, by hand or with a higher "extend_grid".',
      );
    });

    it('advises extend_grid only for what that would extend', () => {
      expect(warningsFor('wd', ['0.01', '0.1'], ({ lr, wd }) => Math.abs(lr - 0.2) - wd)).toMatch(
        /largest wd .* by hand\.$/,
      );
      expect(warningsFor('wd', ['0.01', '0.1'], ({ lr, wd }) => -lr - wd)).toMatch(
        /by hand or, for lr, with a higher "extend_grid"\.$/,
      );
    });
  });

  it('mixed_hardware', () => {
    const runs = runPlan(makeStudy(), ideaWins).map((run) => ({
      ...run,
      deviceClass: `cpu-${run.seed % 2}`,
    }));
    expect(codes(reportOfRuns(makeStudy(), runs))).toEqual(['mixed_hardware']);
  });

  it('seed_ignored takes the place of a verdict', () => {
    const signature = [{ kind: 'direction', metric: 'loss', system: 'idea', expect: 'lower' }];
    const report = reportOf(makeStudy({ signature }), (shard) => ideaWins({ ...shard, seed: 0 }));
    expect(report).toMatchObject({ mechanism_ok: 0, verdict: expect.stringMatching(/^No verdict on idea/) });
    expect(codes(report)).toEqual(['seed_ignored']);
    expect(report).toMatchObject({ worked: false, practical_verdict: 'inconclusive' });
    expect(report.bench_report.comparison).toMatchObject({ p_value: 1, ci95: null });
  });

  it('identical_systems is not mistaken for equivalence', () => {
    const report = reportOf(makeStudy({ margin: { value: 1, percent: true } }), (shard) =>
      ideaWins({ ...shard, system: 'x' }),
    );
    expect(codes(report)).toEqual(['identical_systems']);
    expect(report.practical_verdict).toBe('inconclusive');
  });
});

describe('a signature', () => {
  const percent = (value) => ({ value, percent: true });
  const measure = (shard) => ({
    ...ideaWins(shard),
    variance: (shard.system === 'idea' ? 0.6 : 1) * (2 + noise(shard.seed)),
    slope: 0.031 + noise(shard.seed) / 10_000,
    predicted: 0.03,
    patchy: shard.seed === 2 ? Number.NaN : 0.03,
  });
  const reportWith = (...checks) =>
    reportOf(makeStudy({ signature: checks.map((check) => ({ system: 'idea', ...check })) }), measure);
  const direction = (expect, by) => ({ kind: 'direction', metric: 'variance', expect, by });
  const value = (metric, expect, tolerance) => ({ kind: 'value', metric, expect, tolerance });

  it.each([
    [direction('lower'), 1],
    [direction('higher'), 0],
    [direction('lower', percent(30)), 1],
    [direction('lower', percent(50)), 0],
    [value('slope', 'predicted', percent(10)), 1],
    [value('slope', 'predicted', percent(3)), 0],
    [value('slope', 0.031, { value: 0.0002, percent: false }), 1],
    // Its mean is within this tolerance, and its interval is not.
    [value('slope', 0.031, { value: 0.00004, percent: false }), 0],
    [value('patchy', 0.03, percent(10)), 0],
  ])('%j gives mechanism_ok %i, whatever the verdict', (check, ok) => {
    expect(reportWith(check)).toMatchObject({ mechanism_ok: ok, worked: true });
  });

  it('needs every check, and has a row per system', () => {
    const signature = reportWith(direction('lower'), value('slope', 'predicted', percent(1))).bench_report
      .mechanism_signature;
    expect(signature).toMatchObject({
      confirmed: false,
      checks: [{ confirmed: true, p_value: 2 / 256 }, { confirmed: false }],
    });
    expect(signature.rows.idea.variance / signature.rows.baseline.variance).toBeCloseTo(0.6);
  });

  it('names a metric that was never reported', () => {
    expect(reportWith(value('slop', 1, percent(1))).warnings).toEqual([
      { code: 'signature_unmeasured', message: expect.stringMatching(/needs slop,.*slope/) },
    ]);
  });
});
