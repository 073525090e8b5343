import { describe, expect, it } from 'vitest';
import { metricValue } from '#shared/model/metrics';
import { curveOf, printed, readRun, repeated } from '../../test/support/read-run.ts';

function outcome(lines, metric, reading = {}) {
  const { metrics, problem } = readRun(lines, { needs: [metric], ...reading });
  return problem ?? metricValue(metrics, metric);
}

describe('values without a sign', () => {
  const nanoGpt = [
    'found vocab_size = 65 (inside data/meta.pkl)',
    'num decayed parameter tensors: 26, with 10,740,096 parameters',
    'step 0: train loss 4.2874, val loss 4.2823',
    'iter 0: loss 4.2654, time 912.41ms, mfu -100.00%',
    'step 250: train loss 1.9000, val loss 2.0000',
    'saving checkpoint to out',
    'step 500: train loss 1.2000, val loss 2.1000',
  ];

  it('reads nanoGPT, with its curve', () => {
    const result = readRun(nanoGpt, { needs: ['val loss'], reduce: { 'val loss': 'min' } });
    expect(result.metrics).toEqual({
      'found vocab_size': 65,
      'num decayed parameter tensors': 26,
      'train loss': 1.2,
      'val loss': 2,
      loss: 4.2654,
    });
    expect(curveOf(result, 'val loss').join(' ')).toBe('0,4.2823 250,2 500,2.1');
    expect(result.notes.doubts).toBeUndefined();
    expect(outcome(nanoGpt, 'time')).toBe(912.41);
  });

  it.each([
    ['| end of epoch   3 | time: 5.1s | valid loss  5.25 | valid ppl   190.5', 'valid ppl', 190.5],
    [' *   Acc@1 78.010 Acc@5 94.000', 'Acc@1', 78.01],
    ['epoch 3 top 5 acc 0.9 top 1 acc 0.7', 'top 5 acc', 0.9],
    ['episode 3 reward 200 episode length 30', 'reward', 200],
    ['lr=0.1 loss 1e-3', 'loss', 0.001],
    ['val loss nan', 'val loss', NaN],
    ['Test accuracy 9897/10000 (99%)', 'accuracy', 0.9897],
    ['val loss 2.0\nNew best: val loss 1.9', 'val loss', 2],
    ['val loss 2.0\nbest val loss 1.9', 'val loss', 2],
  ])('reads %j', (text, metric, value) => expect(outcome(text, metric)).toBe(value));

  it('takes no count of things for a value', () => {
    expect(outcome('val loss 2.0\nval loss 3 times', 'val loss')).toMatch(/^Cannot read/);
  });

  it('lists nothing from prose', () => {
    const prose = [
      'Python 3.11 on Linux 6.1',
      'Loaded 50000 examples in 2.5 seconds',
      'the loss is scaled by 0.5',
    ];
    expect(readRun(prose).metrics).toEqual({});
  });

  it.each([
    ['Average loss: 0.5\nval loss 2.0', 'loss'],
    ['Average loss: 0.5\nloss 2.0', 'loss'],
    ['loss=0.5\nloss 2.0', 'loss'],
    ['Val loss: 0.5\nVal: loss=2', 'Val loss'],
    ['test acc: 0.5\n| acc | 2 |', 'acc'],
  ])('leaves the reading of %j as it was, even for a later study', (text, metric) => {
    expect(outcome(text, metric)).toBe(0.5);
    expect(metricValue(readRun(text).metrics, metric)).toBe(0.5);
  });

  it('lets no other form stand in for an unclear value', () => {
    expect(outcome('loss 2.0\nloss: 0,5', 'loss')).toMatch(/^Cannot read/);
  });

  it('keeps two needs apart where one is the tail of the other', () => {
    const { metrics } = readRun('Average loss: 0.5\nval loss 2.0', { needs: ['loss', 'val loss'] });
    expect([metricValue(metrics, 'loss'), metricValue(metrics, 'val loss')]).toEqual([0.5, 2]);
  });
});

describe('names with apostrophes', () => {
  const both = "[3]\ttraining's auc: 0.93\tvalid_1's auc: 0.85";

  it('reads LightGBM', () => {
    const { metrics } = readRun(both, { needs: ["valid_1's auc"] });
    expect(metrics).toEqual({ "training's auc": 0.93, "valid_1's auc": 0.85 });
    expect(outcome(both, 'auc')).toContain(`ambiguous: the run reported "training's auc", "valid_1's auc"`);
  });

  it.each(['auc', 's auc'])('still reads %j', (metric) => {
    expect(outcome("training's auc: 0.93\nvalid_1's auc: 0.85", metric)).toBe(0.85);
  });

  it('keeps a quoted one whole', () => {
    expect(outcome(`test acc: 0.5\n{"l'acc": 2}`, 'acc')).toBe(0.5);
  });

  it('takes no quotation mark for one', () => {
    expect(readRun("said 'val loss: 1'").metrics).toEqual({ 'val loss': 1 });
  });
});

describe('tables', () => {
  const boxed = (...rows) => [
    '┏━━━━━━━━━━━━━┳━━━━━━━━━━━━━━┓',
    `┃ ${rows[0].join(' ┃ ')} ┃`,
    '┡━━━━━━━━━━━━━╇━━━━━━━━━━━━━━┩',
    ...rows.slice(1).map((row) => `│      ${row.join('    │    ')} │`),
    '└─────────────┴──────────────┘',
  ];
  const centred = (row) => row.map((cell) => cell.padStart((25 + cell.length) / 2).padEnd(25)).join('');
  const plain = (head, ...rows) => [
    '─'.repeat(80),
    centred(head),
    '─'.repeat(80),
    ...rows.map(centred),
    '─'.repeat(80),
  ];

  describe.each([
    ['in boxes', boxed],
    ['without them', plain],
  ])("Lightning's, %s", (_, table) => {
    it('reads one column', () => {
      const lines = table(
        ['Test metric', 'DataLoader 0'],
        ['test/loss', '0.06349018961191177'],
        ['top 5', '0.5'],
      );
      const { metrics, notes } = readRun([...lines, 'took 3.5'], { needs: ['test/loss'] });
      expect(metrics).toEqual({ 'test/loss': 0.06349018961191177, 'top 5': 0.5 });
      expect(notes).toEqual({ extent: { values: 1 } });
    });

    it('tells the loaders apart', () => {
      const lines = table(
        ['Test metric', 'DataLoader 0', 'DataLoader 1'],
        ['acc', '0.5', '0.6'],
        ['f1', ' ', '0.7'],
      );
      expect(outcome(lines, 'acc/dataloader_idx_0')).toBe(0.5);
      expect(outcome(lines, 'DataLoader 1 acc')).toBe(0.6);
      expect(outcome(lines, 'f1/dataloader_idx_1')).toBe(0.7);
      expect(outcome(lines, 'f1')).toBe(0.7);
      expect(outcome(lines, 'acc')).toMatch(/ambiguous.*"DataLoader 0 acc".*"DataLoader 1 acc"/);
    });

    it('doubts loaders that a narrow terminal puts in tables of their own', () => {
      const lines = [0, 1].flatMap((loader) =>
        table(['Test metric', `DataLoader ${loader}`], ['acc', `0.${loader + 5}`]),
      );
      expect(readRun(lines, { needs: ['acc'] }).notes.doubts[0].fix).toContain('metric: DataLoader 0 acc');
    });
  });

  it("reads Stable-Baselines3's, at the step that each gives", () => {
    const lines = repeated(3, (round) => [
      '---------------------------------',
      '| rollout/           |          |',
      `|    ep_rew_mean     | ${round}.2e+03  |`,
      '| time/              |          |',
      `|    total_timesteps | ${2048 * round}     |`,
      '| train/             |          |',
      '|    loss            | -0.00677 |',
      '---------------------------------',
    ]);
    const result = readRun(lines, { needs: ['rollout/ep_rew_mean'] });
    expect(result.metrics).toEqual({
      'rollout/ep_rew_mean': 3200,
      'time/total_timesteps': 6144,
      'train/loss': -0.00677,
    });
    expect(curveOf(result, 'rollout/ep_rew_mean').join(' ')).toBe('2048,1200 4096,2200 6144,3200');
    expect(result.notes).toEqual({
      extent: { values: 3, step: 6144 },
      resolutions: { 'rollout/ep_rew_mean': 100 },
    });
    expect(outcome(lines, 'ep_rew_mean', { reduce: { ep_rew_mean: { mean_last: 2 } } })).toBe(2700);
  });

  it('passes over wider tables', () => {
    expect(
      readRun(['| Name | Type | Params |', '| 0 | Linear | 5 |', '| loss | 1.0 | 2.0 |']).metrics,
    ).toEqual({});
  });

  it("reads Hugging Face's blocks", () => {
    const lines = [
      "{'eval_loss': '2.28', 'epoch': '3'}",
      '***** eval metrics *****',
      '  epoch        =        3.0',
      '  eval_loss    =     2.2796',
      '  eval_runtime = 0:00:00.00',
    ];
    const { metrics, notes } = readRun(lines, { needs: ['eval_loss'] });
    expect(metrics).toEqual({ eval_loss: 2.2796, epoch: 3 });
    expect(notes.doubts).toBeUndefined();
  });
});

describe('a name with a label before it', () => {
  it.each([
    ['Val: loss=0.5\nTrain: loss=2', 'Val loss'],
    ['[val] loss=0.5\n[train] loss=2', 'Val loss'],
    ['Validation: loss=0.5\nTraining: loss=2', 'val loss'],
    ['Test: [20/20]  Time: 0.1 (0.2)  Loss: 0.5 (0.6)\nTrain: 1 [3/40] Loss: 2', 'Test Loss'],
    ['Test set: Average loss: 0.5\nTrain Epoch: 1 Loss: 2', 'Test loss'],
    ['Train: loss=2 | Val: loss=0.5', 'Val loss'],
    ['Train Loss: 1 Acc: 0.9 Val Loss: 2 Acc: 0.5', 'Val Acc'],
    ['=== Validation results ===\nloss: 0.5\n=== Training ===\nloss: 2', 'Val loss'],
    ['Evaluating...\nloss: 0.5\nloss: 2', 'Eval loss'],
    ['CIFAR:\n  acc: 0.5\nSVHN:\n  acc: 0.9', 'CIFAR acc'],
    ['{"split": "val", "loss": 0.5}\n{"split": "train", "loss": 2}', 'val loss'],
    ['Test (EMA): acc=0.5\nTest: acc=0.9', 'Test EMA acc'],
    ['Test clean: wer=0.5\nTrain: wer=2', 'Test wer'],
    ['Test: loss: 0.7 (0.5)', 'mean loss'],
    ['Test: loss: 0.7 (avg: 0.5)\nTrain: loss: 1.0 (2.0)', 'Test avg loss'],
    ['[rank 0] loss=0.5\n[rank 1] loss=2', 'rank 0 loss'],
    ['[rank0]: loss=0.5\n[rank1]: loss=2', 'rank0 loss'],
    ['loss=0.5 rank=0\nloss=2 rank=1', 'rank 0 loss'],
  ])('is found in %j', (text, metric) => expect(outcome(text, metric)).toBe(0.5));

  const epochs = [3, 1, 2].flatMap((loss, epoch) => [
    `Epoch ${epoch} Val: loss=${loss}`,
    `Epoch ${epoch} Train: loss=0.1`,
  ]);

  it('is listed only where it is needed, and has a curve', () => {
    expect(readRun(epochs, { needs: ['loss'] }).metrics).toEqual({ loss: 0.1 });
    const result = readRun(epochs, { needs: ['Val loss'] });
    expect(result.metrics).toEqual({ loss: 0.1, 'Val loss': 2 });
    expect(curveOf(result, 'Val loss').join(' ')).toBe('0,3 1,1 2,2');
  });

  it.each(['Val loss', 'loss'])('is reduced by the key %j', (key) => {
    expect(outcome(epochs, 'Val loss', { reduce: { [key]: 'min' } })).toBe(1);
  });

  it('takes a running mean only at the end of each pass', () => {
    const lines = [70, 74, 72].flatMap((mean) => [
      'Test: [ 0/20] Acc@1: 99.0 (99.0)',
      `Test: [20/20] Acc@1: 50.0 (${mean}.0)`,
    ]);
    expect(outcome(lines, 'mean Acc@1', { reduce: { 'Acc@1': 'max' } })).toBe(74);
  });

  it.each([
    ['Val: loss=1\nTrain: loss=2', 'val_loss', 'Val loss'],
    ['Val: loss=1\nTrain: loss=2', 'Val los', 'Val loss'],
    ['step 1: train loss 1.9, val loss 2.0', 'val_loss', 'val loss'],
    ['elapsed 2.5', 'elapsd', 'elapsed'],
  ])('is suggested for %j', (text, metric, suggestion) => {
    expect(outcome(text, metric)).toContain(`Did you mean "${suggestion}"?`);
  });
});

describe('how far and how finely a metric was reported', () => {
  it.each([
    [['Epoch 1/10 val_loss=1', 'Epoch 2/10 val_loss=1'], { values: 2, step: 2, fraction: 0.2 }],
    [['step 40 of 100', 'val_loss=1'], { values: 1, step: 40, fraction: 0.4 }],
    [['val_loss=1'], { values: 1 }],
    [[printed('\r 10%|█ | val_loss=2\r 20%|██ | val_loss=1')], { values: 1 }],
  ])('gives the extent of %j', (events, extent) => {
    expect(readRun(events, { needs: ['val_loss'] }).notes).toEqual({ extent });
  });

  it('gives no notes for one returned value', () => {
    const events = [{ kind: 'returned', values: { loss: 0.5 } }];
    expect(readRun(events, { needs: ['loss'], printsMetrics: false })).toEqual({
      metrics: { loss: 0.5 },
      progress: [],
    });
  });

  it.each([
    [['0.002'], 0.001],
    [['2.31e-3'], 1e-5],
    [['0.1234', '0.12'], 0.0001],
    [['97%'], 1],
    [['0.123', '45.6', '210'], 1],
    [['0.06349018961191177', '0.5'], undefined],
    [['np.float32(0.12)'], 0.01],
    [['1,234.5'], 0.1],
    [['12'], undefined],
    [['9897/10000 (99%)'], undefined],
    [['0.06349018961191177'], undefined],
  ])('gives the resolution of %j', (values, resolution) => {
    const lines = values.map((value) => `x=${value} y=0.123456`);
    expect(readRun(lines, { needs: ['x'] }).notes.resolutions?.x).toBe(resolution);
  });

  it('gives that of an extracted value', () => {
    const { notes } = readRun('0.5 then 0.125', { needs: ['x'], extract: { x: '0.5 then (\\S+)' } });
    expect(notes.resolutions).toEqual({ x: 0.001 });
  });
});
