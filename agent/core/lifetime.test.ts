import { expect, it } from 'vitest';
import { windDown } from './lifetime.ts';

it.each([
  ['leaves time for the grace and the upload', 3600, 5, 3540, 3570],
  ['stops earlier for a longer grace', 3600, 300, 3245, 3275],
  ['works for half of a short life', 60, 5, 30, 40],
])('%s', (_, deadline, grace, drain, stop) => {
  expect(windDown({ deadlineMs: deadline * 1000, graceMs: grace * 1000 }, 0)).toEqual({
    drainAtMs: drain * 1000,
    stopAtMs: stop * 1000,
  });
});
