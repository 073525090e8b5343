import { expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const SCORES = {
  baseline: { iris: [4, 1, 5, 2, 3], wine: [13, 15, 11, 14, 12] },
  idea: { iris: [6, 3, 2, 5, 4], wine: [14, 17, 13, 15, 16] },
};
const rows = Object.entries(SCORES).flatMap(([system, sets]) =>
  Object.entries(sets).flatMap(([set, all]) =>
    all.map((score, repeat) => `${system},${set},${repeat}.0,${score}`),
  ),
);
const table = (repeat = 'iteration') => [`classifier,dataset,${repeat},accuracy`, ...rows];
const AVERAGED = { seedColumn: ['dataset'], average: ['iteration'] };

it.each([
  ['iteration', 'dataset'],
  ['fold', 'dataset'],
  ['seed', 'dataset'],
  ['seed', undefined],
])('advises averaging over %s, and then pairing on both, with --seed-column %s', (repeat, seedColumn) => {
  expect(() => compared(table(repeat), { seedColumn })).toThrow(
    new RegExp(
      `--seed-column dataset --average ${repeat}\\..*--seed-column dataset --seed-column ${repeat};`,
    ),
  );
});

it('does not call iterations repeats where the scores climb with them', () => {
  const climbing = rows.map((row, index) => row.replace(/\d+$/, String(index)));
  expect(() => compared([table()[0], ...climbing], { seedColumn: 'dataset' })).toThrow('one row per epoch');
});

it('makes a pair of each data set from the means of its repeats', () => {
  const report = compared(table(), { average: ['iteration'] });
  expect(report.systems.map(({ per_seed }) => per_seed)).toEqual([
    [3, 13],
    [4, 15],
  ]);
  expect(report.how_to_run).toContain('--seed-column dataset --average iteration');
  expect(report.limitations).toContain("a mean over iteration, of 5 of the file's rows");
});

it('pairs on data set and repeat, and says how far that verdict reaches', () => {
  const report = compared([...table(), 'idea,Average,0,9', 'idea,iris,,9'], {
    seedColumn: ['dataset', 'iteration'],
  });
  expect(report.bench_report.comparison).toMatchObject({ n_pairs: 10, delta_mean: 1.5 });
  expect(report.bench_report.protocol.paired_seeds[1]).toBe('iris / 1');
  expect(report.how_to_run).toContain('--seed-column dataset --seed-column iteration');
  expect(report.limitations).toContain('only for the 2 values of dataset');
  expect(warning(report, 'skipped_rows')).toContain('line 22 (a summary of other rows); line 23 (no seed)');
});

it('averages only the repeats that all systems have, if they ran the same ones', () => {
  const lines = table().filter((line) => line !== 'idea,iris,1.0,3');
  expect(scores(lines, AVERAGED)).toEqual({ baseline: [3.5, 13], idea: [4.25, 15] });
  expect(compared(lines, AVERAGED).limitations).toContain('(baseline on iris, iteration 1)');
  const ownIds = rows.map((row, index) => row.replace(/\d\.0/, `r${index}`));
  expect(scores([table()[0], ...ownIds], AVERAGED)).toEqual({ baseline: [3, 13], idea: [4, 15] });
});

it('lets a diverged repeat make its mean diverge, and leaves out a mean among the repeats', () => {
  const lines = [
    ...table(),
    'idea,iris,5,NaN',
    'baseline,iris,5,3',
    'idea,wine,mean,99',
    'baseline,wine,mean,9',
  ];
  expect(scores(lines, AVERAGED)).toEqual({ baseline: [3, 13], idea: [null, 15] });
});

it('does both in a wide table', () => {
  const lines = ['task,fold,baseline,idea', 'a,0,1,2', 'a,1,3,6', 'b,0,5,7', 'b,1,7,9'];
  const goal = 'maximize';
  expect(scores(lines, { goal, average: ['fold'] })).toEqual({ baseline: [2, 6], idea: [4, 8] });
  expect(scores(lines, { goal, seedColumn: ['task', 'fold'] }).idea).toEqual([2, 6, 7, 9]);
  expect(compared(lines, { goal }).limitations).toContain('only for the 2 values of task');
});

it.each([
  [[...table(), 'idea,iris,0,9'], AVERAGED, 'two rows for idea, seed iris, iteration 0'],
  [table(), { seedColumn: ['dataset'], average: ['dataset'] }, 'both paired on dataset and averaged'],
  [table(), { average: ['iteraton'] }, 'Did you mean "iteration"?'],
])('refuses what cannot be averaged (%#)', (lines, flags, message) => {
  expect(() => compared(lines, flags)).toThrow(message);
});
