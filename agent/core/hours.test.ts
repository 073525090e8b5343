import { expect, it } from 'vitest';
import { isWithin, parseHours } from './hours.ts';

const [SUNDAY, MONDAY, FRIDAY, SATURDAY] = [0, 1, 5, 6];

it.each([
  ['19:00-07:00', MONDAY, 19, true],
  ['19:00-07:00', MONDAY, 6.99, true],
  ['19:00-07:00', MONDAY, 7, false],
  ['9-12, 13:30-24', MONDAY, 13, false],
  ['9-12, 13:30-24', MONDAY, 23.99, true],
  ['Mon-Fri 19-7', SATURDAY, 3, true],
  ['Mon-Fri 19-7', MONDAY, 3, false],
  ['mon-fri 19 - 7, saturday-sun', SUNDAY, 12, true],
  ['mon-fri 19 - 7, saturday-sun', FRIDAY, 12, false],
])('"%s" on day %i at hour %d is %s', (written, day, hour, expected) => {
  expect(isWithin(parseHours(written), day, hour * 60)).toBe(expected);
});

it.each(['', 'nights', '7pm-7am', '9', '25-3', '9-9', '9:75-10', '9-12,'])('refuses "%s"', (written) => {
  expect(() => parseHours(written)).toThrow(/--hours cannot read .* such as 19:00-07:00/);
});
