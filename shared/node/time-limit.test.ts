import { expect, it } from 'vitest';
import { matchInTime } from './time-limit.ts';

it('gives up on an expression that backtracks without end, and goes on working', () => {
  expect(() => matchInTime(() => /(a+)+$/.test(`${'a'.repeat(60)}!`))).toThrow('too slow on this output');
  expect(matchInTime(() => /a/.test('a'))).toBe(true);
});
