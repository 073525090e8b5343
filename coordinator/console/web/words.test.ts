import { expect, it } from 'vitest';
import { plainLog, roughly } from './words.ts';

it.each([
  ['colours', '\x1b[1;31mred\x1b[0m\n', 'red\n'],
  ['a title and a link', '\x1b]0;title\x07a \x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\', 'a link'],
  ['a progress bar', ' 10%\r 50%\r100%\r\nnext\r\n', '100%\nnext\n'],
  ['a bar that was wiped', '50%\r   \r', '50%'],
  ['a sequence that is cut short', 'a\x1b]0;never ends\nb\x1b[3', 'a\nb'],
  ['bells and reversed text', 'a\x07\u202eb\tc', 'ab\tc'],
])('makes plain %s', (_, raw, plain) => {
  expect(plainLog(raw)).toBe(plain);
});

it('rounds the time left', () => {
  expect([0, 23, 58, 3590, 5400, 300_000].map(roughly)).toEqual([
    '1 s',
    '25 s',
    '1 min',
    '1 h',
    '1 h 30 min',
    '3 days',
  ]);
});
