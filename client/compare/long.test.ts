import { expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const CLEAN = ['system,seed,loss', 'idea,10,0.4', 'baseline,2,0.5', 'baseline,10,0.6', 'idea,2,0.3'];
const SCORES = { baseline: [0.5, 0.6], idea: [0.3, 0.4] };

it("gives SciPy's answer on the sleep data of Cushny and Peebles (1905)", () => {
  const extra = [
    0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2, 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4,
  ];
  const rows = extra.map((hours, index) => [index + 1, hours, index < 10 ? 1 : 2, (index % 10) + 1].join());
  const report = compared(['rownames,extra,group,ID', ...rows], { baseline: '1', goal: 'maximize' });
  expect(report.bench_report.comparison).toMatchObject({
    n_pairs: 10,
    delta_mean: expect.closeTo(1.58, 12),
    p_value: 0.00390625,
  });
  expect(report.how_to_run).toBe(
    'pairgrid compare results.csv --system-column group --seed-column ID --baseline 1 --idea 2 --metric extra --goal maximize',
  );
});

it('pairs by seed and not by row, and names the seeds with no partner', () => {
  const lines = [...CLEAN, 'idea,7,0.1', 'baseline,8,0.9', 'baseline,9,0.9', 'idea,9,'];
  expect(scores(lines)).toEqual(SCORES);
  expect(warning(compared(lines), 'unpaired_seeds')).toBe(
    'Left out 3 seeds with no partner: baseline has no loss for seed 7; idea has no loss for seeds 8 and 9.',
  );
});

it('points to a misspelt system when a seed lacks its partner', () => {
  const report = compared([...CLEAN, 'baselin,3,0.5', 'idea,3,0.4']);
  expect(warning(report, 'unpaired_seeds')).toContain('seed 3. The file also has runs of "baselin".');
});

it('knows a seed however it is written, and keeps long ones apart', () => {
  const seeds = [
    '07',
    '7.0',
    'r10',
    'r10',
    'r9',
    'r9',
    ...['1', '1', '2', '2'].map((end) => `1844674407370955161${end}`),
  ];
  const rows = seeds.map((seed, index) => `${index % 2 ? 'idea' : 'baseline'},${seed},${index}`);
  expect(compared([CLEAN[0], ...rows]).bench_report.protocol.paired_seeds).toEqual([
    7,
    '18446744073709551611',
    '18446744073709551612',
    'r9',
    'r10',
  ]);
});

it('takes spellings of a name for one system, unless they share a seed', () => {
  expect(scores([...CLEAN, 'IDEA,11,0.2', 'baseline,11,0.7']).idea).toEqual([0.3, 0.4, 0.2]);
  expect(scores([CLEAN[0], 'a,0,1', 'A,0,2'], { baseline: 'a' })).toEqual({ a: [1], A: [2] });
});

it('keeps systems called mean and max, and leaves out a total', () => {
  const lines = [
    ...CLEAN.map((line) => line.replace('baseline', 'mean').replace('idea', 'max')),
    'Total,24,1.8',
  ];
  expect(scores(lines, { baseline: 'mean' })).toEqual({ mean: SCORES.baseline, max: SCORES.idea });
  expect(warning(compared(lines, { baseline: 'mean' }), 'skipped_rows')).toContain('line 6');
});

it('reads an MLflow export, with its config and without its failed run', () => {
  const report = compared([
    'run_id,status,start_time,metrics.val_loss,params.method,params.seed,params.data_seed,params.lr,params.out,tags.user',
    'a,FINISHED,1,0.5,baseline,0,9,1e-3,/a,me',
    'b,FINISHED,2,0.6,baseline,1,9,0.001,/b,me',
    'c,FAILED,3,2.5,warmup,0,9,0.01,/c,me',
    'd,FINISHED,4,0.3,warmup,0,9,0.01,/d,me',
    'e,FINISHED,5,0.4,warmup,1,9,0.01,/e,me',
  ]);
  expect(report).toMatchObject({ metric: 'val_loss', goal: 'minimize' });
  expect(report.systems.map(({ name, per_seed, best_cfg }) => [name, per_seed, best_cfg])).toEqual([
    ['baseline', [0.5, 0.6], { data_seed: 9, lr: 0.001 }],
    ['warmup', [0.3, 0.4], { data_seed: 9, lr: 0.01 }],
  ]);
  expect(warning(report, 'skipped_rows')).toBe(
    'Left out 1 row: line 4 (a run that did not finish: status is "FAILED").',
  );
});

const WANDB = [
  '"Name","State","Runtime","_step","lr","warmup","seed","val/acc","val/loss"',
  '"a-1","finished","61","9","0.1","0","0","0.7","0.5"',
  '"b-2","finished","62","9","0.1","0","1","0.6","0.6"',
  '"c-3","finished","63","9","0.1","500","0","0.9","0.3"',
  '"d-4","finished","64","9","0.1","500","1","0.8","0.4"',
];

it('finds the column that holds the named systems in a W&B export', () => {
  expect(scores(WANDB, { baseline: '0', idea: ['500'], metric: 'VAL/ACC' })).toEqual({
    0: [0.7, 0.6],
    500: [0.9, 0.8],
  });
});

it('counts an exact repeat once', () => {
  const lines = [...CLEAN, CLEAN[1]];
  expect(scores(lines)).toEqual(SCORES);
  expect(warning(compared(lines), 'skipped_rows')).toBe('Left out 1 row: line 6 (an exact repeat).');
});

it.each([
  [
    ['system,seed,lr,loss', 'baseline,0,0.1,1', 'idea,0,0.1,2', 'idea,0,0.2,2'],
    { metric: 'loss' },
    'two rows for idea, seed 0: lines 3 and 4. They differ in lr, so this looks like a sweep',
  ],
  [
    ['system,seed,epoch,loss', 'baseline,0,1,1', 'baseline,0,2,0.5', 'idea,0,1,2'],
    {},
    'lines 2 and 3. They differ in epoch, so this looks like one row per epoch',
  ],
  [['system,loss', 'baseline,1', 'idea,2', 'baseline,3', 'idea,4'], {}, 'Choose with --seed-column'],
  [
    ['system,seed,loss', 'baseline,0,1', 'idea,1,2'],
    {},
    'Nothing can be paired: baseline has no loss for seed 1',
  ],
  [['system,seed,loss', 'baseline,0,1', 'baseline,1,2'], {}, 'there is only baseline'],
  [
    ['model,method,seed,loss', 'a,x,0,1', 'b,y,0,2', 'a,x,1,3', 'b,y,1,4'],
    {},
    'Choose with --system-column, from model and method.',
  ],
  [
    ['system,seed,data_seed,loss', 'baseline,0,5,1', 'idea,1,6,2'],
    {},
    'Choose with --seed-column, from seed and data_seed.',
  ],
  [WANDB, { baseline: '0', idea: ['500'] }, 'Choose with --metric, from val/acc and val/loss.'],
  [WANDB, {}, 'Choose with --baseline, from 0 and 500.'],
  [CLEAN, { metric: 'los' }, 'Did you mean "loss"?'],
  [CLEAN, { baseline: 'base' }, 'not among the systems: idea and baseline'],
])('refuses %j with %j', (lines, flags, message) => {
  expect(() => compared(lines, flags)).toThrow(message);
});

it('finds an idea that is named like a column, but not in a column of winners', () => {
  const lines = [
    'arm,seed,dropout,loss',
    'plain,0,0,0.5',
    'dropout,0,0.1,0.3',
    'plain,1,0,0.6',
    'dropout,1,0.1,0.4',
  ];
  expect(scores(lines, { idea: ['dropout'] })).toEqual({ plain: SCORES.baseline, dropout: SCORES.idea });
  const wide = ['seed,baseline,idea,winner', '0,0.5,0.3,idea', '1,0.6,0.4,idea'];
  expect(scores(wide, { idea: ['idea'], goal: 'minimize' })).toEqual(SCORES);
});
