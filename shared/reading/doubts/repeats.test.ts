import { describe, expect, it } from 'vitest';
import { printed, readRun, repeated } from '../../../test/support/read-run.ts';
import { settled } from '../../../test/support/settled.ts';

const epochs = (linesAt) => repeated(3, linesAt);
const stderr = (lines) => printed(`${lines.join('\n')}\n`, 'stderr');
const best = (name) => ({ reduce: { [name]: 'max' } });

const imagenet = epochs((n) => [
  `Epoch: [${n}][  1/20]\tLoss 2.0e+00 (2.1e+00)\tAcc@1  9${n}.00 ( 9${n}.00)`,
  `Epoch: [${n}][ 11/20]\tLoss 2.0e+00 (2.1e+00)\tAcc@1  8${n}.00 ( 8${n}.50)`,
  `Test: [ 1/19]\tLoss 1.0e+00 (1.0e+00)\tAcc@1  7${n}.00 ( 7${n}.00)`,
  `Test: [11/19]\tLoss 1.0e+00 (1.1e+00)\tAcc@1  6${n}.00 ( 6${n}.50)`,
  ` *   Acc@1 5${n % 3}.000 Acc@5 70.000`,
]);
const torchvision = epochs((n) => [
  `Epoch: [${n}]  [20/30]  eta: 0:00:10  acc1: 9${n}.0000 (8${n}.0000)`,
  `Test:   [ 0/79]  eta: 0:00:01  acc1: 7${n}.0000 (7${n}.0000)  time: 0.1`,
  'Test:  Total time: 0:00:01',
  `Test:  Acc@1 5${n}.000 Acc@5 85.000`,
]);
const bars = (lengths) =>
  epochs((n) => [
    `Epoch: ${n}`,
    ...lengths.flatMap((total) =>
      [1, total].map((done) => {
        const acc = done === 1 ? 99 : total / 10 + n;
        return ` [====>....]  Step: 50ms | Loss: 1.000 | Acc: ${acc}.000% (${done}0/${done}28) ${done}/${total} `;
      }),
    ),
  ]);
const folds = (banner) =>
  repeated(3, (fold) => [
    banner.replace('#', fold),
    ...epochs((n) => `Epoch: 0${n}, Valid: ${fold}${n}.00%`),
  ]);
const classes = repeated(3, (n) => `Class ${n}: Accuracy: 0.${n}`);
const training = epochs((n) => `epoch ${n} loss=0.${n}`);
const logged = stderr(epochs((n) => `INFO:root:epoch ${n} val_loss=0.${[5, 2, 3][n - 1]}`));

describe('a pass that a summary ends', () => {
  it.each([
    [imagenet, 'mean Test Acc@1', {}, 50],
    [imagenet, 'Test Acc@1', {}, 50],
    [imagenet, 'Acc@1', best('Acc@1'), 52],
    [torchvision, 'acc1', {}, 53],
    [torchvision, 'Test acc1', {}, 53],
    [torchvision, 'Test mean acc1', best('acc1'), 53],
    [['Test: [1/9] acc=0.9', 'Test: [9/9] acc=0.1', 'acc=0.5'], 'Test acc', {}, 0.5],
  ])('is read from the summary after the fix (%#)', (lines, metric, reading, value) => {
    expect(settled(lines, metric, reading).value).toBe(value);
  });

  it('names no value of an unfinished pass where there is no summary', () => {
    expect(readRun(imagenet, { needs: ['Loss'] }).notes.doubts).toMatchObject([
      { fix: 'Have the script print the mean when a pass ends, since its last line is at batch 11 of 19.' },
    ]);
  });

  it('tells batches with no mean from epochs', () => {
    const fixOf = (lines) => readRun(lines, { needs: ['acc'] }).notes.doubts[0].fix;
    expect(fixOf(['Test: [1/9] acc=0.9', 'Test: [5/9] acc=0.1', 'Train: acc=0.5'])).toContain('batch 5 of 9');
    expect(fixOf(epochs((n) => [`[${n}/9] Test: acc=0.1`, `[${n}/9] Train: acc=0.5`]))).toContain('Test acc');
  });

  it('takes no line of training for the summary', () => {
    const lines = ['Test: [9/9] loss: 0.50 (0.60)', 'step 10 loss: 0.61'];
    expect(settled(lines, 'loss').value).toBe(0.6);
  });
});

it.each([
  ['a line before the log', ['Before training: val_loss=2.3', logged], 'val_loss', {}, 0.3],
  ['an early step', ['epoch 0 val_loss=0.5', logged], 'val_loss', { reduce: { val_loss: 'min' } }, 0.2],
  [
    'a heading on both streams',
    ['Val: loss=2', stderr(['Val: loss=1', 'Val: loss=0.5'])],
    'Val loss',
    {},
    0.5,
  ],
  ['two results', [...training, 'test_acc=0.5', 'test_acc=1'], 'test_acc', {}, 0.75],
  ['two results with no steps', ['loss=2', 'loss=1', 'acc=0.5', 'acc=1'], 'acc', {}, 0.75],
  ['two results and nothing else', ['test_acc=0.5', 'test_acc=1'], 'test_acc', {}, 0.75],
  [
    'validation on stderr',
    [...training, stderr(epochs((n) => `Val epoch ${n}: loss=1.${n}`))],
    'loss',
    {},
    1.3,
  ],
  [
    'a test in words',
    ['accuracy=1', 'accuracy=2', 'Accuracy of the network on the 10000 test images: 44 %'],
    'accuracy',
    {},
    44,
  ],
  ['banners', folds('===== Fold #/3 ====='), 'Valid', {}, 13],
  ['seeds', folds('Training with seed 4#'), 'Valid', {}, 13],
  [
    'runs',
    repeated(2, (run) => epochs((n) => `Run: 0${run}, Epoch: 0${n}, Valid: ${run}${n}.0%`)),
    'Valid',
    {},
    13,
  ],
  ['classes', ['Accuracy: 0.8', ...classes], 'Accuracy', {}, 0.8],
  ['many classes', ['acc: 0.8', ...repeated(100, (n) => `class ${n}: acc: 0.${n}1`)], 'acc', {}, 0.8],
  ['two bars', bars([390, 100]), 'Acc', best('Acc'), 13],
  ['two bars that end in training', bars([100, 390]), 'Acc', {}, 13],
  [
    'a test at the end',
    [...epochs((n) => `epoch ${n} accuracy=0.${n}`), 'Test accuracy: 0.8'],
    'accuracy',
    {},
    0.8,
  ],
])('doubts %s, and its fix works', (_, lines, metric, reading, value) => {
  expect(settled(lines, metric, reading).value).toBe(value);
});

it.each([
  ['a summary', imagenet, 'Acc@1'],
  ['a summary under its own name', torchvision, 'Acc@1'],
  ['the mean of a whole pass', ['Test: [19/20] acc: 50.0 (70.0)', 'acc: 70.1'], 'Test mean acc'],
  ['stdout by name', ['val_loss=2.3', logged], 'stdout val_loss'],
  ['the last value on stdout', ['val_loss=0.3', logged], 'val_loss'],
  ['the best value on stdout', ['val_loss=0.2', logged], 'val_loss'],
  ['a final value on stdout', ['Final: val_loss=0.25', logged], 'val_loss'],
  ['the last step on stdout', ['epoch 3 val_loss=0.25', logged], 'val_loss'],
  ['a bar on stderr', ['loss=2', stderr(epochs((n) => `${n}0%|█| ${n}/9 [3.2it/s, loss=0.${n}]`))], 'loss'],
  ['equal results', [...training, 'test_acc=0.5', 'test_acc=0.5'], 'test_acc'],
  ['epochs with no numbers', epochs((n) => [`loss=0.${n}`, `val_acc=0.${n}`]), 'val_acc'],
  ['a seed for each epoch', epochs((n) => [`shuffling with seed ${n}`, `epoch ${n} loss=0.${n}`]), 'loss'],
  ['batches on stderr', [...training, stderr(repeated(9, (n) => `step ${n} loss=1.${n}`))], 'loss'],
  ['one fold', ['Fold 1/1', ...training], 'loss'],
  ['folds and their mean', [...folds('Fold #'), 'Mean over all, Valid: 23.00%'], 'Valid'],
  ['a mean like its folds', [...epochs((n) => [`Fold ${n}`, `acc: 0.${n}0`]), 'acc: 0.20'], 'acc'],
  ['fine-tuning after training', [...training, 'Fine-tuning', ...training.slice(0, 2)], 'loss'],
  ['classes and then the whole', [...classes, 'Accuracy: 0.8'], 'Accuracy'],
  ['two bars that end in the test', bars([390, 100]), 'Acc'],
  ['one bar', bars([390]), 'Acc', best('Acc')],
  ['a test in each epoch', epochs((n) => [`accuracy=0.${n}`, `Test accuracy: 0.${n}5`]), 'accuracy'],
  ['two results side by side', ['accuracy: 0.9', 'Test accuracy: 0.8'], 'accuracy'],
  ['a unit that changes before the last value', ['time: 1.2s', 'time: 850ms'], 'time'],
  ['two spellings of a unit', ['time: 1.2s', 'time: 1.1 sec'], 'time', best('time')],
  ['a unit outside the mean', ['t: 2s', 't: 9ms', 't: 8ms'], 't', { reduce: { t: { mean_last: 2 } } }],
])('has no doubt about %s', (_, events, metric, reading = {}) => {
  const { notes, problem } = readRun(events, { needs: [metric], ...reading });
  expect({ problem, doubts: notes.doubts }).toEqual({});
});

it.each([
  [[1, 2, 1, 3, 2, 4, 3, 4], 1],
  [[1, 1, 2, 2, 3, 4, 3, 4], 1],
  [[1, 2, 1, 2, 3, 3, 4, 4], 1],
  [[1, 2, 3, 4, 1, 2, 3, 4], 0],
])('tells ranks that drift from a second stage in the epochs %j', (steps, count) => {
  const lines = steps.map((step, index) => `epoch ${step} val_loss=0.${index + 1}`);
  expect(readRun(lines, { needs: ['val_loss'] }).notes.doubts ?? []).toHaveLength(count);
});

describe('units', () => {
  it.each([
    ['850ms', 'ms'],
    ['1.20 seconds', 's'],
    ['1.40 GB', 'GB'],
    ['93%', '%'],
    ['2.5 min', 'min'],
    ['3.2it/s', 'it/s'],
    ['0.5 s: 3', undefined],
    ['0.5 val/acc 0.9', undefined],
  ])('are noted for %j', (value, unit) => {
    expect(readRun([`x: ${value}`], { needs: ['x'] }).notes.units?.x).toBe(unit);
  });

  it.each([
    ['1.2s', '850ms'],
    ['0.95', '93%'],
  ])('are doubted where the best of %s and %s counts', (...values) => {
    const lines = values.map((value) => `x: ${value}`);
    expect(readRun(lines, { needs: ['x'], ...best('x') }).notes.doubts).toMatchObject([
      { kind: 'mixed_units', line: lines[1], other: lines[0] },
    ]);
  });
});
