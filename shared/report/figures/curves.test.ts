import { expect, it } from 'vitest';
import { curveRemarks } from './curve-remarks.ts';
import { curveFigures } from './curves.ts';

const run = (values, diverged = false) => ({
  curves: { loss: values.map((value, index) => [index + 1, value]) },
  diverged,
});
const figureOf = (...runs) => curveFigures('pair', [{ name: 'idea', runs }], ['loss'])[0];

it('ends at the mean of all the runs, and not of those that lasted', () => {
  const figure = figureOf(run([4, 3, 2, 1]), run([8, 7]));
  expect(figure.systems[0].points.slice(1)).toEqual([
    [2, 5, 3, 7],
    [3, 4.5, 2, 7],
    [4, 4, 1, 7],
  ]);
  expect(curveRemarks(figure)).toEqual([
    '1 run of idea ended early, from step 2, and each counts at its last value.',
  ]);
});

it.each([[[8, 7, null, null]], [[8, 7, 0, 0]], [[8, 7]]])(
  'has no mean from where a run diverged: %j',
  (values) => {
    const figure = figureOf(run([4, 3, 2, 1]), run(values, true));
    expect(figure.systems[0].points.map(([, mean]) => mean)).toEqual([6, 5]);
    expect(curveRemarks(figure)).toEqual(['1 run of idea diverged, and its mean ends there.']);
  },
);

it('says nothing of runs that end at nearly one step', () => {
  expect(curveRemarks(figureOf(run(Array(100).fill(1)), run(Array(97).fill(1))))).toEqual([]);
});
