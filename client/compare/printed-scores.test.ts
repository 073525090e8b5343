import { expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const FLAGS = { baseline: 'Small', idea: ['Deep'], metric: 'accuracy' };
const MEANS = { Small: [60.4, 71.6, 87.8], Deep: [61.6, 73.6, 90.6] };
const table = (form, ...foot) => [
  ',Small,Deep',
  ...[0, 1, 2].map((row) =>
    [`set${row}`, ...Object.values(MEANS).map((means) => `"${form.replace('M', means[row])}"`)].join(),
  ),
  ...foot,
];

it.each([
  'M(0.2)',
  'M (.2)',
  'M ± 0.2',
  'M±0.2%',
  'M% ± 0.2%',
  'M +/- 0.2',
  'M +- 2e-1',
  'M (±0.2)',
  'M ± nan',
  'M [59.1, 91.2]',
  '$M_{\\pm 0.2}$',
  '$M_{0.2}$',
  'M $\\pm$ 0.2',
  '\\textbf{M}\\,{\\scriptsize$\\pm$0.2}',
  '$\\mathbf{M \\pm 0.2}^{\\dagger}$',
  '**M** ± 0.2',
  '<b>M</b><sub>±0.2</sub>',
])('reads the means of %s, and says so', (form) => {
  expect(scores(table(form), FLAGS)).toEqual(MEANS);
  expect(compared(table(form), FLAGS).limitations).toContain('on line 2 were read as their mean, 60.4.');
});

it.each(['**M**', '\\underline{M}', '{\\bf M}', 'M*', 'M†', 'M\\%'])('reads %s as a plain number', (form) => {
  expect(scores(table(form), FLAGS)).toEqual(MEANS);
  expect(compared(table(form), FLAGS).limitations).not.toContain('mean');
});

it('reads them with decimal commas, and in a long table', () => {
  const german = ['method;task;accuracy', 'Small;a;60,4 ± 0,2', 'Deep;a;61,6 (0,3)'];
  expect(scores(german, { ...FLAGS, systemColumn: 'method', seedColumn: 'task' })).toEqual({
    Small: [60.4],
    Deep: [61.6],
  });
});

it.each(['M pts', 'M/0.2', 'M<sup>2</sup>', 'M²', 'M^2', 'M ± 0.2 ± 0.1'])(
  'names the cell %s, and does not take its row for the header',
  (form) => {
    for (const foot of [[], ['Wins,0,3']]) {
      expect(() => compared(table(form, ...foot), FLAGS)).toThrow(
        `"${form.replace('M', 60.4)}" on line 2, under Small, is not a number`,
      );
    }
  },
);

it('still takes sizes for the names of systems', () => {
  const lines = ['task,0.5B,1.5B', 'a,1,2', 'b,3,4'];
  expect(scores(lines, { baseline: '0.5B', goal: 'maximize' })).toEqual({ '0.5B': [1, 3], '1.5B': [2, 4] });
});

it.each([
  'Wins,0,3',
  '#Wins,0,3',
  'No. of wins,0,3',
  'Avg. rank,2.0,1.0',
  'mean_rank,2.0,1.0',
  '**Average accuracy**,73.3,75.3',
  'W/T/L,0/0/3,3/0/0',
  'Win/Tie/Loss,0/0/3,3/0/0',
  'p-value,-,0.25',
  'Geometric mean,72.4,74.3',
])('leaves out the row %s', (row) => {
  for (const form of ['M', 'M(0.2)']) {
    const report = compared(table(form, row), FLAGS);
    expect(report.systems[1].per_seed).toEqual(MEANS.Deep);
    expect(warning(report, 'skipped_rows')).toBe('Left out 1 row: line 5 (a summary of other rows).');
  }
});

it('knows a tally under any label by its lack of a spread, but keeps data sets', () => {
  expect(scores(table('M(0.2)', 'Siege,0,3'), FLAGS)).toEqual(MEANS);
  for (const row of ['xl,55.1,58.2', 'Wine,1(0.1),2(0.1)', 'Rank pooling,1(0.1),2(0.1)'])
    expect(scores(table('M(0.2)', row), FLAGS).Deep).toHaveLength(4);
});
