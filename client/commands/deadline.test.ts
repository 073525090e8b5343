import { expect, it } from 'vitest';
import { parseDeadline } from './deadline.ts';

const NOON = new Date(2030, 0, 31, 12);

it.each([
  ['1h30m', new Date(2030, 0, 31, 13, 30)],
  ['19:00', new Date(2030, 0, 31, 19)],
  ['7:00', new Date(2030, 1, 1, 7)],
  ['2030-02-03 07:00', new Date(2030, 1, 3, 7)],
  ['2030-02-03T07:00Z', new Date(Date.UTC(2030, 1, 3, 7))],
])('reads %s', (text, time) => {
  expect(parseDeadline(text, NOON)).toBe(time.getTime());
});

it('refuses what is no time, or is past', () => {
  expect(() => parseDeadline('25:00', NOON)).toThrow('needs a duration or a time');
  expect(() => parseDeadline('2029-01-01T00:00', NOON)).toThrow('has passed');
});
