import { expect, it } from 'vitest';
import { parseBytes } from './size.ts';

it.each([
  ['8GiB', 8 * 2 ** 30],
  ['8g', 8 * 2 ** 30],
  ['500Mi', 500 * 2 ** 20],
  ['1.5 GB', 1.5e9],
  ['0B', 0],
  ['8', Number.NaN],
  ['-1GiB', Number.NaN],
  ['lots', Number.NaN],
])('reads %s', (text, bytes) => expect(parseBytes(text)).toBe(bytes));
