import { expect, it } from 'vitest';
import { PairScanner } from './pairs.ts';

function numbersIn(text) {
  const scanner = new PairScanner();
  const pairs = text.split('\n').flatMap((line) => scanner.scan(line));
  return Object.fromEntries(
    pairs.filter(({ value }) => typeof value === 'number').map(({ name, value }) => [name, value]),
  );
}

it.each([
  ['a=1 b = 2,c:3; d : 4 | e=\t5', { a: 1, b: 2, c: 3, d: 4, e: 5 }],
  ['train loss: 1 val/loss: 2 Acc@1: 3 top-5: 4', { 'train loss': 1, 'val/loss': 2, 'Acc@1': 3, 'top-5': 4 }],
  ['précision=1 損失：2', { précision: 1, 損失: 2 }],
  ['loss (val): 1, acc[%]: 2', { 'loss (val)': 1, 'acc[%]': 2 }],
  ['Top 1 acc: 1 Top 5 acc: 2, 5-shot acc: 3', { 'Top 1 acc': 1, 'Top 5 acc': 2, '5-shot acc': 3 }],
  ['Epoch 3 train loss: 1', { 'train loss': 1 }],
  ['Epoch 3/10 loss: 1', { loss: 1 }],
  ['[rank 0] Summary  loss: 1', { loss: 1 }],
  ['optimizer=adam loss=1', { loss: 1 }],
  ['max loss: 2 min loss: 1', { 'max loss': 2, 'min loss': 1 }],
  ['time: 12 ms loss: 1 train/mean reward: 2', { time: 12, loss: 1, 'train/mean reward': 2 }],
  ['train.py --lr=0.1', { lr: 0.1 }],
  ['Evaluating...loss=1', { loss: 1 }],
  ['[1] "loss: 0.5"', { loss: 0.5 }],
  ["loss=tensor(1., device='cuda:0') acc=2", { loss: 1, acc: 2 }],
  ['time: 12:30 version: 1.2.3 loss: 1', { loss: 1 }],
])('names the values in %j', (line, expected) => {
  expect(numbersIn(line)).toEqual(expected);
});

it.each([
  '2024-01-05 12:30:45,123 INFO ',
  '2024-01-05 12:30:45,123 - train - INFO - ',
  '2024-01-05T12:30:45.123Z ',
  '[2024-01-05 12:30:45][train][INFO] - ',
  'Jan 5 12:30 PM ',
  'INFO:root:',
  'INFO 12:30:45 ',
  'I0105 12:30:45.123456 140213 train.py:88] ',
  '2024-01-05 12:30:45.123 | INFO     | __main__:train:42 - ',
])('passes over the prefix %j', (prefix) => {
  expect(numbersIn(`${prefix}loss: 0.5`)).toEqual({ loss: 0.5 });
  expect(numbersIn(`${prefix}{"loss": 0.5}`)).toEqual({ loss: 0.5 });
});

it.each([
  'View the run at http://localhost:6006/?run=3',
  'Listening on localhost:6006 and 10.0.0.1:80',
  'Using device cuda:0',
  'Epoch 3: 45%|██ | 45/100 [00:01<00:02, 31.20it/s]',
  'Saved runs/epoch=3-loss=0.12.ckpt',
  'assert loss == 1 and acc >= 2',
  '  File "train.py", line 12, in main\n    loss = 0',
  '/src/train.py:12: UserWarning: step=2 is odd\n  loss = 0',
  '    at main (/src/train.js:12:5)',
  `${'x'.repeat(201)}=1`,
])('finds nothing in %j', (text) => {
  expect(numbersIn(text)).toEqual({});
});

it.each([
  ['{"a":NaN,"b":-Infinity,"c":1e-3,"d":null,"e":true}', { a: NaN, b: -Infinity, c: 0.001 }],
  ["{'loss': 0.5, 'grad_norm': nan, 'epoch': '0.25'}", { loss: 0.5, grad_norm: NaN, epoch: 0.25 }],
  ["[{'a': tensor(1., device='cuda:0'), 'b': np.float64(2.0)}]", { a: 1, b: 2 }],
  ['{"train": {"loss": 1}, "val": {"loss": 2}, "n": 3}', { 'train loss': 1, 'val loss': 2, n: 3 }],
  ['{"note": "a=1, \\"b\\": 2}", "all": [1, {"c": 2}], "d": [3]}', { d: 3 }],
  ['{"pr\\u00e9cision": 1, "12": 2}', { précision: 1 }],
  ['{ loss: 1, val: { loss: 2 } } acc=3', { loss: 1, 'val loss': 2, acc: 3 }],
  ['{loss=1, acc=2}', { loss: 1, acc: 2 }],
  ["{'loss': 0,12}", {}],
  [
    '{\n  "val": {\n    "all": [\n      1,\n      2\n    ],\n    "loss": 1\n  },\n  "n": 2\n}',
    { 'val loss': 1, n: 2 },
  ],
  ["{'a': 1,\n 'val': {'b': 2,\n         'c': 3}}", { a: 1, 'val b': 2, 'val c': 3 }],
  ['{"val": {"all": [1,\nloss=2', { loss: 2 }],
])('reads the object %j', (text, expected) => {
  expect(numbersIn(text)).toEqual(expected);
});
