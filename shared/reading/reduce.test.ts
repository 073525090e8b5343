import { expect, it } from 'vitest';
import { point, readRun } from '../../test/support/read-run.ts';

function reduced(reduce, ...reports) {
  return readRun(
    reports.map((values) => point(values)),
    { reduce, printsMetrics: false },
  ).metrics;
}

it.each([
  ['last', [3, 1, 2], 2],
  ['min', [3, NaN, -Infinity, 1, 2], 1],
  ['max', [Infinity, 3, NaN, 2], 3],
  ['min', [1, NaN], NaN],
  ['max', [1, -Infinity], -Infinity],
  [{ mean_last: 2 }, [NaN, 9, 9, 1, 2], 1.5],
  [{ mean_last: 3 }, [1, 2, 3, 4, 5, 6, 7], 6],
  [{ mean_last: 10 }, [1, 2], 1.5],
  [{ mean_last: 2 }, [NaN, 1], NaN],
  [{ mean_last: 2 }, [NaN, Infinity], Infinity],
])('takes %j of %j', (reduction, values, loss) => {
  expect(reduced({ loss: reduction }, ...values.map((value) => ({ loss: value })))).toEqual({ loss });
});

it('matches a key to a tail only where no name is the key itself', () => {
  const reports = [
    { 'val loss': 1, val_loss: 1 },
    { 'val loss': 2, val_loss: 2 },
  ];
  expect(reduced({ loss: 'min' }, ...reports)).toEqual({ 'val loss': 1, val_loss: 2 });
  expect(reduced({ loss: 'min' }, ...reports, { loss: 5 })).toEqual({ 'val loss': 2, val_loss: 2, loss: 5 });
});

it('prefers the longer of two keys', () => {
  const reports = [1, 3, 2].map((value) => ({ 'a val loss': value }));
  expect(reduced({ loss: 'min', 'val loss': 'max' }, ...reports)).toEqual({ 'a val loss': 3 });
});

it("does not mistake a name for one of an object's own", () => {
  expect(reduced({}, { constructor: 1 }, { constructor: 2 })).toEqual({ constructor: 2 });
});
