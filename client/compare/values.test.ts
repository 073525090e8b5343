import { expect, it } from 'vitest';
import { scores } from '../../test/support/compared.ts';

const read = (delimiter, cells, decimal) => {
  const rows = cells.map((cell, seed) => [seed, `"${cell}"`, 0].join(delimiter));
  return scores([['seed', 'baseline', 'idea'].join(delimiter), ...rows], { goal: 'minimize', decimal })
    .baseline;
};

it.each([
  [',', ['1.234', '987'], [1.234, 987]],
  ['\t', ['1.234', '2.345'], [1.234, 2.345]],
  [';', ['1,234', '2,345'], [1.234, 2.345]],
  [',', ['1,234', '0,5'], [1.234, 0.5]],
  [',', ['1,234', '0.5'], [1234, 0.5]],
  [',', ['1,234', '1,234,567'], [1234, 1234567]],
  [';', ['1.234', '1.234,5'], [1234, 1234.5]],
  [';', ['1.234', '0.123'], [1.234, 0.123]],
  [';', ['1\u00a0234,5', '1,5E-03'], [1234.5, 0.0015]],
  [',', ['−0.5', '１２', '+.5', '1e-3'], [-0.5, 12, 0.5, 0.001]],
  [',', ['93.1%', '90 %'], [93.1, 90]],
  [',', ["tensor(0.12, device='cuda:0')", 'np.float32(0.5)', 'tensor(nan)'], [0.12, 0.5, null]],
])('with %j between cells, reads %j', (delimiter, cells, expected) => {
  expect(read(delimiter, cells)).toEqual(expected);
});

it.each([
  [',', ['1,234', '2,345'], '"1,234" on line 2 is 1234 with --decimal point and 1.234 with --decimal comma'],
  [';', ['1.234', '2.345'], '"1.234" on line 2 is 1.234 with --decimal point and 1234 with --decimal comma'],
  [';', ['987', '1,234'], 'nothing in the file settles it'],
  ['\t', ['987', '1.234'], 'nothing in the file settles it'],
  [';', ['1,234', '1.234'], 'nothing in the file settles it'],
  [';', ['0.5', '0,5'], '"0.5" on line 2 has a decimal point, but "0,5" on line 3 has a decimal comma'],
  [',', ['93%', '0.93'], '"93%" on line 2 is a percentage, but "0.93" on line 3 is not'],
  [',', ['1', '0x10'], '"0x10" on line 3, under baseline, is not a number'],
  [',', ['1', '#DIV/0!'], '"#DIV/0!" on line 3'],
])('with %j between cells, refuses %j', (delimiter, cells, message) => {
  expect(() => read(delimiter, cells)).toThrow(message);
});

it('lets --decimal settle it', () => {
  expect(read(',', ['1,234', '987'], 'point')).toEqual([1234, 987]);
  expect(read(',', ['1,234', '987'], 'comma')).toEqual([1.234, 987]);
});
