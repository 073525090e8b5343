import { describe, expect, it } from 'vitest';
import { point, printed, readRun } from '../../test/support/read-run.ts';

const [N, I] = [NaN, Infinity];

/** A record for each step, from a column for each name. A column may end early. */
const recordsOf = (columns) =>
  Array.from({ length: Math.max(...Object.values(columns).map(({ length }) => length)) }, (_, step) =>
    Object.fromEntries(
      Object.entries(columns).flatMap(([name, values]) =>
        step < values.length ? [[name, values[step]]] : [],
      ),
    ),
  );

describe.each([
  [
    'printed',
    (values, step) =>
      `step ${step} ${Object.entries(values)
        .map(([name, value]) => `${name}=${value}`)
        .join(', ')}`,
    {},
  ],
  ['yielded', (values, step) => point(values, step), { printsMetrics: false }],
  ['in a file', (values, step) => point(values, step, 'log.csv'), { metricsFrom: ['log.csv'] }],
])('a run whose values are %s', (_, eventOf, options) => {
  const read = (columns, metric) => readRun(recordsOf(columns).map(eventOf), { needs: [metric], ...options });

  it.each([
    ['logs 0 beside NaN gradients', { loss: [2, 0, 0, 0], grad_norm: [1, N, N, N] }, 'loss'],
    ['does so only at its last step', { loss: [2, 1, 0], grad_norm: [1, 1, N] }, 'loss'],
    ['does so from the start', { loss: [0, 0], 'train/grad_norm': [N, N] }, 'loss'],
    [
      'logs 0 beside a NaN held-out loss',
      { loss: [2, 1, 0], eval_loss: [2, 1, N], acc: [0.5, 0.6, 0.1] },
      'acc',
    ],
    ['logs 0 after a spike', { loss: [2, 1, 90, 0, 0, 0] }, 'loss'],
    ['logs 0 after it had halved', { loss: [9, 4, 2.5, 2.2, 0, 0, 0] }, 'loss'],
    [
      'does so while its score collapses',
      { loss: [3, 2.5, 2.2, 0, 0, 0], recall: [0.2, 0.5, 0.6, 0.1, 0.1, 0.1] },
      'recall',
    ],
    ...['train_mse', 'cost', 'nll', 'train-logloss', 'objective', 'cross_entropy', 'mae'].flatMap((name) => [
      [`has NaN for ${name}`, { [name]: [2, 1, N, N], val_mse: [2, 1, 0, 0] }, 'val_mse'],
      [`has only NaN for ${name}`, { [name]: [N, N], val_mse: [0, 0] }, 'val_mse'],
    ]),
    [
      'has NaN for mse beside a cost that is a time',
      { mse: [2, N, N], cost: [1, 1, 1], acc: [0.5, 0.1, 0.1] },
      'acc',
    ],
    ['logs 0 after NaN', { loss: [2, N, 0] }, 'loss'],
    ['stops reporting the metric', { train_loss: [2, 1, N], val_loss: [2, 1] }, 'val_loss'],
    ['never reports it', { loss: [2, I, I] }, 'val_loss'],
    ['stays at chance', { 'Loss/train': [2, N, N, N], acc: [0.1, 0.09, 0.12, 0.1] }, 'acc'],
    ['has NaN from its first step', { loss: [N, N], acc: [0.1, 0.11] }, 'acc'],
    ['has only a held-out loss', { val_loss: [2, N], acc: [0.6, 0.1] }, 'acc'],
    ['loses both of its losses', { d_loss: [1, N, N], g_loss: [1, N, N], fid: [9, 400, 400] }, 'fid'],
    ['stops logging its loss', { loss: [2, 1], grad_norm: [1, 1, N, N] }, 'loss'],
    [
      'calls its loss and its gradient otherwise',
      { mse: [2, N, N], norm: [1, N, N], acc: [0.5, 0.1, 0.1] },
      'acc',
    ],
    ['skips every step', { loss: [2, 1, 1.1, 1.2, 1.1], grad_norm: [1, 1, N, N, N] }, 'loss'],
  ])('has diverged if it %s', (_, columns, metric) => {
    const { metrics, notes, problem } = read(columns, metric);
    expect([metrics[metric], problem]).toEqual([NaN, undefined]);
    expect(notes.blewUp).toMatch(/^".+" .+: .*step \d/);
  });

  it.each([
    ['one bad gradient', { loss: [3, 2, 1], grad_norm: [1, N, 1] }, 'loss'],
    ['a bad last gradient', { loss: [3, 2, 1], grad_norm: [1, 1, I] }, 'loss'],
    ['first overflows', { loss: [N, 3, 3, 2], grad_norm: [I, N, N, 1] }, 'loss'],
    ['bad gradients while it learns', { loss: [4, 3, 2, 1], grad_norm: [1, N, N, N] }, 'loss'],
    ['an infinite record', { best_loss: [I, I], min_val_loss: [I, I], acc: [0.5, 0.6] }, 'acc'],
    ['a term that is always NaN', { aux_loss: [N, N], acc: [0.5, 0.5] }, 'acc'],
    [
      'a side metric that ends in NaN',
      { loss: [3, 2, 1], mask_loss: [1, N, N], precision: [1, N, N] },
      'loss',
    ],
    ['a loss that is NaN now and then', { loss: [3, N, 2, N], acc: [0.5, 0.7, 0.6, 0.6] }, 'acc'],
    ['one bad last batch', { loss: [3, 2, N], acc: [0.5, 0.6, 0.7] }, 'acc'],
    ['a NaN mean while the held-out loss falls', { loss: [3, N, N], val_loss: [3, 2, 1] }, 'val_loss'],
    ['a loss that converges to 0', { loss: [2, 0.1, 0.001, 0, 0, 0], grad_norm: [1, 1, 1, 0, 0, N] }, 'loss'],
    [
      'a policy loss about 0',
      { loss: [0, 0.0001, 0, 0.0001, 0, 0, 0], reward: [1, 2, 3, 3, 3, 3, 3] },
      'reward',
    ],
    ...['recall', 'quality'].map((name) => [
      `a hinge loss at 0 while ${name} improves`,
      { loss: [0.2, 0.18, 0.17, 0, 0, 0], [name]: [1, 2, 3, 4, 5, 6] },
      name,
    ]),
    ['a NaN cost beside a plain loss', { loss: [3, 2, 1], cost: [1, N, N] }, 'loss'],
    ['a NaN mse while the held-out one falls', { mse: [3, N, N], val_mse: [3, 2, 1] }, 'val_mse'],
    ['a loss that has just got there', { loss: [2, 0.001, 0], grad_norm: [1, 1, N] }, 'loss'],
  ])('is healthy with %s', (_, columns, metric) => {
    const { metrics, notes } = read(columns, metric);
    expect([metrics[metric], notes.blewUp, notes.doubts]).toEqual([
      columns[metric].at(-1),
      undefined,
      undefined,
    ]);
  });

  it.each([
    ['falls fast to 0', { loss: [9, 4, 0, 0, 0] }, 'loss'],
    ['jumps to 0 at the very end', { loss: [9, 4, 2.5, 2.2, 0] }, 'loss'],
    ['jumps to 0 while a score holds', { loss: [3, 2.5, 2.2, 0, 0, 0], acc: [1, 8, 9, 9, 9, 9] }, 'acc'],
    ['would win by a jump to 0', { loss: [3, 2.5, 2.2, 0, 0, 0], acc: [1, 2, 3, 4, 5, 6] }, 'loss'],
  ])('is doubted if its loss %s', (_, columns, metric) => {
    const { metrics, notes } = read(columns, metric);
    expect(metrics[metric]).toBe(columns[metric].at(-1));
    expect(notes.doubts).toMatchObject([{ kind: 'zero_loss', metric }]);
  });

  it("needs no note where the metric's own last value tells", () => {
    const { metrics, notes } = read({ loss: [1, I] }, 'loss');
    expect([metrics.loss, notes.blewUp]).toEqual([I, undefined]);
  });
});

it.each([
  [['iter 0: loss 4.2', 'step 0: val loss 4.1', 'iter 10: loss nan', 'iter 20: loss nan'], 'val loss'],
  [['Train: loss=1', 'Val: loss=1 acc=0.6', 'Train: loss=nan', 'Val: loss=2.3 acc=0.1'], 'acc'],
  [['loss=1 acc=0.6', 'Loss is nan, stopping training'], 'acc'],
  [['acc=0.6', 'Batch 5: Invalid loss, terminating training'], 'acc'],
  [['acc=0.6', printed('loss=1\nloss=nan', 'stderr')], 'acc'],
])('finds that %j has diverged', (events, metric) => {
  expect(readRun(events, { needs: [metric] }).metrics[metric]).toBeNaN();
});

it.each([
  [['Stopping early if the loss is nan', 'acc=0.6']],
  [['Train: loss=2', 'Train: loss=1', 'Test: loss=nan acc=0.6']],
  [['NaN loss detected, skipping the batch', 'acc=0.6']],
  [['loss=2', 'Skipped: loss=nan', 'loss=1 acc=0.6']],
  [['train_loss=2', 'step 5: loss nan, skipped', 'train_loss=1 acc=0.6']],
  [['loss=2', 'loss=nan', 'val_loss=0.9 acc=0.6']],
  [['loss=2 acc=0.2', 'loss=1 acc=0.7', 'loss=nan', 'acc=0.6']],
])('finds that %j has not', (events) => {
  expect(readRun(events, { needs: ['acc'] }).metrics.acc).toBe(0.6);
});

it('takes a 0 after the least printed digits for rounding', () => {
  const lines = ['0.0003', '0.0003', '0.0003', '0.0', '0.0', '0.0'].map((loss) => `{'loss': ${loss}}`);
  const { metrics, notes } = readRun(lines, { needs: ['loss'] });
  expect([metrics.loss, notes.doubts]).toEqual([0, undefined]);
});

it('counts a crash as divergence only after a blow-up', () => {
  const read = (lines) => readRun(lines, { needs: ['acc', 'f1'], failure: '' }).metrics;
  expect(read(['loss=1', 'loss=nan'])).toEqual({ acc: NaN, f1: NaN });
  expect(read(['loss=1 acc=1 f1=1'])).toEqual({});
});

describe('diverged_if', () => {
  const returned = { kind: 'returned', values: { loss: 1 } };

  it.each([
    ['a run that succeeds', ['it exploded', 'loss=1'], {}],
    ['a run that fails', [printed('it exploded', 'stderr')], { failure: '' }],
    ["a function's output", ['it exploded', returned], { printsMetrics: false }],
    ['what a function throws', [], { printsMetrics: false, failure: 'Traceback\nit exploded' }],
  ])('applies to %s', (_, events, options) => {
    expect(readRun(events, { needs: ['loss'], divergedIf: '^it exploded$', ...options })).toMatchObject({
      metrics: { loss: NaN },
      notes: { blewUp: 'a line matches diverged_if: it exploded' },
    });
  });

  it('reads no metric from what a function prints', () => {
    const result = readRun(['lost=nan', returned], {
      needs: ['lost'],
      divergedIf: 'boom',
      printsMetrics: false,
    });
    expect(result.problem).toBe('The run did not report "lost". It reported "loss". Did you mean "loss"?');
  });
});
