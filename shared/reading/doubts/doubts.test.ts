import { describe, expect, it } from 'vitest';
import { printed, readRun, repeated } from '../../../test/support/read-run.ts';
import { settled } from '../../../test/support/settled.ts';

const epochs = (linesAt) => repeated(3, linesAt);

describe('a batch value beside its mean', () => {
  it.each([
    [
      epochs((n) => ['Test: [ 0/20]  Acc@1: 60.0 (60.0)', `Test: [20/20]  Acc@1: 12.5 (7${n}.0)`]),
      'Acc@1',
      73,
    ],
    [['Test:  [19/20]  eta: 0:00:01  loss: 0.5000 (0.6000)  time: 0.1'], 'loss', 0.6],
    [['Test: [19/20]\tLoss 5.0000e-01 (6.0000e-01)\tAcc@1  87.50 ( 78.00)'], 'Acc@1', 78],
    [['acc: 87.5% (78.0%)'], 'acc', 78],
    [['[9/9] acc: 0.0 (41.5)'], 'acc', 41.5],
    [['loss=0.5 (avg 0.6)'], 'loss', 0.6],
  ])('is doubted in %j', (lines, metric, value) => {
    expect(settled(lines, metric)).toMatchObject({ kind: 'batch_beside_mean', value, line: lines.at(-1) });
  });

  it('is settled at once where there are two headings as well', () => {
    const lines = ['Test: [9/9] Loss: 0.5 (0.6)', 'Train: 1 [9/9] Loss: 2.0 (2.1)'];
    expect(settled(lines, 'Loss').value).toBe(0.6);
  });

  it('is doubted where the best batch is a first one', () => {
    const lines = ['Test: [ 0/20] Acc@1: 90.0 (90.0)', 'Test: [20/20] Acc@1: 50.0 (70.0)'];
    expect(settled(lines, 'Acc@1', { reduce: { 'Acc@1': 'max' } }).value).toBe(70);
  });
});

describe('one name under two headings', () => {
  it.each([
    [epochs((n) => [`Epoch ${n} Val: loss=0.${n}`, `Epoch ${n} Train: loss=9`]), 'loss'],
    [epochs((n) => ['[train] loss=9', `[valid] loss=0.${n}`]), 'loss'],
    [epochs((n) => [`val Loss: 1 Acc: 0.${n}`, 'train Loss: 1 Acc: 0.9']), 'Acc'],
    [epochs((n) => [`Epoch ${n}/3`, 'Validation', `loss: 0.${n}`, 'Training', 'loss: 9']), 'loss'],
    [epochs((n) => [`12:30:0${n} INFO Val: loss=0.${n}`, `12:30:0${n} INFO epoch ${n} loss=9`]), 'loss'],
    [epochs((n) => [`{"mode": "val", "loss": 0.${n}}`, '{"mode": "train", "loss": 9}']), 'loss'],
    [epochs((n) => ['teacher: acc=0.9', `student: acc=0.${n}`]), 'acc'],
    [epochs((n) => ['Val: acc=0.9', `Test: acc=0.${n}`]), 'acc'],
    [epochs((n) => [`loss=0.${n} (val)`, 'loss=9 (train)']), 'loss'],
    [['Test clean: wer=0.9', 'Test other: wer=0.3'], 'wer'],
    [epochs((n) => [`Epoch ${n} Clean set: acc=0.9`, `Epoch ${n} Noisy set: acc=0.${n}`]), 'acc'],
    [['Test: acc=0.9', 'Test (EMA): acc=0.3'], 'acc'],
    [["valid_1's auc: 0.3", "training's auc: 0.9"], 'auc'],
  ])('is doubted in %j', (lines, metric) => {
    expect(settled(lines, metric)).toMatchObject({ kind: 'two_headings', value: 0.3 });
  });

  it('quotes both lines, and is settled only by an expression that tells them apart', () => {
    const lines = ['Val: loss=2', 'Train: loss=1'];
    const doubtsWith = (loss) => readRun(lines, { needs: ['loss'], extract: { loss } }).notes.doubts;
    expect(doubtsWith('loss=(\\S+)')).toMatchObject([{ line: 'Train: loss=1', other: 'Val: loss=2' }]);
    expect(doubtsWith('Val: loss=(\\S+)')).toBeUndefined();
  });

  it('is doubted in the source of a derived metric', () => {
    const derive = { steps: { kind: 'first', of: 'loss', side: 'below', target: 1, unit: 'steps' } };
    expect(
      readRun(['Val: loss=2', 'Train: loss=1'], { needs: ['steps'], derive }).notes.doubts,
    ).toMatchObject([{ metric: 'steps', fix: 'Write "Val loss" or "Train loss" in place of "loss".' }]);
  });
});

describe('several values at one step', () => {
  it.each(['[rank #]', '[rank#]:', '[default#]:', '#:', '[GPU#]', 'worker=#', 'fold # |'])(
    'is doubted for lines that start with %j',
    (prefix) => {
      const lines = epochs((n) =>
        [0, 1].map((rank) => `${prefix.replace('#', rank)} epoch=${n} val_loss=${rank}.${n}`),
      );
      expect(settled(lines, 'val_loss')).toMatchObject({ kind: 'several_at_one_step', value: 0.3 });
    },
  );

  it.each([
    [epochs((n) => [`epoch=${n} val_loss=1.${n}`, `epoch=${n} val_loss=3.${n}`]), 'val_loss', 2.3],
    [epochs((n) => [1, 2, 3, 4, 5].map((rank) => `12:30:0${rank} step ${n} loss=${rank}`)), 'loss', 3],
    [epochs((n) => [`Epoch ${n}`, 'val_acc=1', 'val_acc=2']), 'val_acc', 1.5],
    [epochs((n) => [1, 2].map((node) => `node ${node}: epoch ${n}, val_acc=${node}`)), 'val_acc', 1.5],
    [['step=1 val_loss=5', 'step=2 val_loss=3', 'step=2 val_loss=1'], 'val_loss', 2],
  ])('is doubted in %j', (lines, metric, value) => {
    expect(settled(lines, metric)).toMatchObject({ kind: 'several_at_one_step', value });
  });
});

describe('a later line that was not read', () => {
  it.each([
    'Final val_loss 0.31',
    'final val_loss is 0.31.',
    'val_loss -> 0.31',
    'val loss 0.31, in 3 s',
    'Val loss after 10 epochs was 0.31',
    '| val_loss | 0.31 |',
    'val_loss,0.31',
    'Final val_loss: 0.31',
    'The model reached 0.31 val loss after 10 epochs',
  ])('is doubted: %j', (other) => {
    const lines = ['epoch 1 val_loss=0.9', 'epoch 2 val_loss=0.5', other];
    expect(settled(lines, 'val_loss')).toMatchObject({
      kind: 'unread_line',
      value: 0.31,
      line: lines[1],
      other,
    });
  });

  it.each([
    ['Test acc 0.85', 0.85],
    ['Restored the best weights; final acc 42', 42],
  ])('is doubted where it gives the result: %j', (line, value) => {
    expect(settled(['acc=0.5', line], 'acc').value).toBe(value);
  });

  it.each([
    [['  Class  Images  val_loss  mAP50: 100%|██| 4/4', '    all     128      0.31    0.6']],
    [['| model | val loss | acc |', '|---|---|---|', '| ours | 0.31 | 0.9 |']],
    [['epoch val_loss', '3 0.4', '4 0.31']],
  ])('is doubted in a table with a column for the metric: %j', (table) => {
    const lines = ['epoch 1 val_loss=0.9', 'epoch 2 val_loss=0.5', ...table];
    expect(settled(lines, 'val_loss')).toMatchObject({ kind: 'unread_line', value: 0.31 });
  });

  it.each([[['using 0.1 loss scaling']], [['lr=0.1 loss']], [['plotting loss', 'took 3.5']]])(
    'is not seen in %j',
    (later) => expect(readRun(['loss=0.5', ...later], { needs: ['loss'] }).notes.doubts).toBeUndefined(),
  );

  it('is doubted on the other stream if it says that it is final', () => {
    expect(settled(['acc=0.5', printed('Final acc of the model is 0.7', 'stderr')], 'acc').value).toBe(0.7);
  });

  it('is doubted where a longer name stands in for it', () => {
    const { notes } = readRun(['val loss 2.0', 'best val loss: 1.5'], { needs: ['val loss'] });
    expect(notes.doubts).toMatchObject([{ other: 'val loss 2.0' }]);
  });
});

const batches = (lineAt) =>
  epochs((epoch) => repeated(4, (batch) => lineAt(epoch, batch, 1 / (epoch + batch))));

it.each([
  [
    'a bar',
    [
      printed(
        batches((e, b, v) => `\rEpoch ${e}: ${b}0%|██ | ${b}/4 [00:01<00:02, 3.2it/s, val_loss=${v}]`).join(
          '',
        ),
      ),
    ],
    'val_loss',
  ],
  ['a line that is drawn again', [printed(batches((e, _, v) => `\repoch ${e} loss=${v}`).join(''))], 'loss'],
  [
    'Keras',
    epochs((e) => [
      `Epoch ${e}/3`,
      `1/2 [==>...] - ETA: 1s - loss: 0.9`,
      `2/2 [======] - 2s 4ms/step - loss: 0.${e} - val_loss: 0.2`,
      `Epoch ${e}: loss improved from 0.9 to 0.8, saving model`,
    ]),
    'loss',
  ],
  ['epochs as prefixes', epochs((e) => `Epoch ${e}: loss=0.${e}`), 'loss'],
  ['epochs joined to their numbers', epochs((e) => [`[epoch${e}] loss=0.${e}`]), 'loss'],
  [
    'log levels',
    epochs((e) => [
      `2024-01-05 12:30:0${e} [DEBUG] loss=1.${e}`,
      `2024-01-05 12:30:0${e} [INFO] loss=0.${e}`,
    ]),
    'loss',
  ],
  ['a logger called train', epochs((e) => `[12:30:0${e}][train][INFO] - Epoch ${e} loss=0.${e}`), 'loss'],
  [
    'batches with their places',
    batches((e, b, v) => `Train Epoch: ${e} [${b}0/40 (${b}%)]\tLoss: ${v}`),
    'Loss',
  ],
  ['batches with their numbers', batches((e, b, v) => `epoch=${e} val_loss=${v} batch=${b}`), 'val_loss'],
  ['batches under an epoch', epochs((e) => [`Epoch ${e}`, `loss=1.${e}`, `loss=0.${e}`]), 'loss'],
  ['many batches of an epoch', epochs((e) => repeated(20, (b) => `epoch ${e} loss=${1 / b}`)), 'loss'],
  [
    "batches and their epoch's summary",
    epochs((e) => [`Epoch ${e} batch 1: loss=1.${e}`, `Epoch ${e} done: loss=0.${e}`]),
    'loss',
  ],
  [
    'rounded epochs',
    [0.5, 0.5, 1, 1].map((epoch, index) => `{'loss': 0.${index + 1}, 'epoch': ${epoch}}`),
    'loss',
  ],
  [
    'CleanRL',
    [4, 8, 12, 12].map((step, index) => `global_step=${step}, episodic_return=[${index}.]`),
    'episodic_return',
  ],
  [
    'a best value',
    ['val_loss=0.5', 'best val_loss 0.3', 'Best val_loss: 0.3', 'saving checkpoint with val_loss 0.3'],
    'val_loss',
  ],
  ['a remark at the same step', ['step 1 val_loss=0.5', 'step 1 new best, val_loss=0.3'], 'val_loss'],
  [
    'the best checkpoint again',
    [...[3, 1, 2].map((v, e) => `epoch=${e} eval_loss=${v}`), 'epoch=2 eval_loss=1'],
    'eval_loss',
  ],
  ['equal values', ['[rank 0] step 1 acc=0.5', '[rank 1] step 1 acc=0.5', 'Final acc is 50.0%'], 'acc'],
  [
    'a value with more digits',
    ['val_loss=0.123', '| val_loss | 0.12345 |', 'wandb: val_loss 0.12345'],
    'val_loss',
  ],
  [
    "the ranks' mean after them",
    ['[rank 0] step 1 acc=0.4', '[rank 1] step 1 acc=0.6', 'step 1 acc=0.5'],
    'acc',
  ],
  ['a spread', ['acc: 0.5 (± 0.1)'], 'acc'],
  ['a standard deviation', ['acc: 87.8 (0.2)'], 'acc'],
  ['a percentage', ['Test set: Accuracy: 9897/10000 (99%)'], 'Accuracy'],
  ['a summary after the batches', ['Test: [1/2] Acc@1  87.50 ( 78.00)', ' *   Acc@1 78.000'], 'Acc@1'],
  [
    'other metrics',
    [
      'loss=0.5',
      'val loss 0.7',
      'val loss 0.6',
      'loss at epoch 3',
      'loss scale 1024.0',
      'loss computed in 0.2 s',
      'loss_aux 0.1',
    ],
    'loss',
  ],
  ['an announcement', ['Loading test data', 'loss=0.7', 'loss=0.5'], 'loss'],
  [
    'an evaluation under other names',
    epochs((e) => [`loss=1.${e}`, `loss=0.${e}`, 'Evaluating...', 'val_acc=0.5']),
    'loss',
  ],
  ['stages', ['warmup: loss=3', 'warmup: loss=2', 'main: loss=1'], 'loss'],
  ["a matrix's rank", epochs((e) => `rank=${e + 7} loss=0.${e}`), 'loss'],
  [
    'a resumed run',
    ['step 1 val_loss=3', 'step 2 val_loss=2', { kind: 'resumed' }, 'step 2 val_loss=2.1'],
    'val_loss',
  ],
])('has no doubt about %s', (_, events, metric) => {
  const { notes, problem } = readRun(events, { needs: [metric] });
  expect({ problem, doubts: notes.doubts }).toEqual({});
});

it('keeps its notes short', () => {
  const padding = ' -'.repeat(5000);
  const { notes } = readRun([`Val: loss=2${padding}`, `Train: loss=1${padding}`], { needs: ['loss'] });
  expect([notes.doubts[0].line.length, notes.doubts[0].other.length]).toEqual([300, 300]);
});
