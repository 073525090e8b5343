import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseValue, readValue } from './values.ts';

it.each([
  ['1e-3', 0.001],
  ['1.E+2', 100],
  ['-.5', -0.5],
  ['−0.5', -0.5],
  ['1.0f-3', 0.001],
  ['nan', NaN],
  ['-NaN', NaN],
  ['inf', Infinity],
  ['-Infinity', -Infinity],
  ['93.1%', 93.1],
  ['54 %', 54],
  ['9897/10000 (99%)', 0.9897],
  ['1 / 4', 0.25],
  ['1,234.5', 1234.5],
  ['[5.]', 5],
  ['[[ 5.]]', 5],
  ['(0.5,)', 0.5],
  ["'0.5'", 0.5],
  ["tensor(0.12, device='cuda:0', grad_fn=<NllLossBackward0>)", 0.12],
  ['tensor([nan])', NaN],
  ['tensor(93.1)%', 93.1],
  ['np.float32(0.12)', 0.12],
  ['array([0.12], dtype=float32)', 0.12],
  ['tf.Tensor(0.12, shape=(), dtype=float32)', 0.12],
  ['12.5ms', 12.5],
  ['3.2it/s', 3.2],
  ['0.5±0.1', 0.5],
  ['0.5 +/- 0.1', 0.5],
  ['0.5 (0.7)', 0.5],
  ['0.5. Saving', 0.5],
  ['5...', 5],
  ['0.5, 512 images', 0.5],
  ['0.5  3.5 it/s', 0.5],
  ['0.5 - 2s/epoch', 0.5],
  ['0.5:  45%|██', 0.5],
])('reads %s', (text, value) => {
  expect(readValue(text, 0).value).toBe(value);
});

it.each([
  ...[
    '0,12',
    '1,234',
    '1,234,567',
    '1 234',
    '1 234 images',
    '0.1 0.2 done',
    '1_000',
    '12:30',
    '1.2.3',
    '2024-01-05',
    '1/2/2024',
    '1/0',
    '0x1f',
  ],
  ...[
    '0.12/0.15',
    '0.12 / 0.15',
    '0.1, 0.2',
    '0.5 -> 0.3',
    '2 * 3',
    '1.5 x 10^-3',
    '10.65M',
    '10.65 M',
    '1m 30s',
  ],
  ...[
    '2 min 30 s',
    '[0.1, 0.2]',
    '[0.1 0.2]',
    '[1,234.5]',
    '(1, 2)',
    'tensor([1., 2.])',
    '[0.1',
    '1e',
    '0.1.pt',
  ],
])('cannot tell %s', (text) => {
  expect(readValue(text, 0).value).toBe('unclear');
});

it.each(['', 'None', 'info', 'nano', '[]', 'Linear(10)', '45%|██ |'])('finds no number in %j', (text) => {
  expect(readValue(text, 0).value).toBe('text');
});

it('reads back any double', () => {
  fc.assert(
    fc.property(fc.double(), (value) => {
      expect(parseValue(String(value))).toBe(Number(String(value)));
    }),
  );
});

it('allows only punctuation after a value that stands alone', () => {
  expect([' 2.0, ', '2.0)', '2 of 3'].map(parseValue)).toEqual([2, 2, 'unclear']);
});
