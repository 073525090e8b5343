import { describe, expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const LOSS = { metric: 'loss' };
const CLEAN = ['seed,baseline,idea', '0,0.51,0.42', '1,0.63,0.4', '2,0.58,0.47'];
const SCORES = { baseline: [0.51, 0.63, 0.58], idea: [0.42, 0.4, 0.47] };
const [HEADER, ...ROWS] = CLEAN;
const german = (line) => line.replaceAll(',', ';').replaceAll('.', ',');

it.each(
  Object.entries({
    clean: CLEAN,
    tabs: CLEAN.map((line) => line.replaceAll(',', '\t')),
    'semicolons and decimal commas': CLEAN.map(german),
    'a sep= line': ['sep=|', ...CLEAN.map((line) => line.replaceAll(',', '|'))],
    'a title': ['"Warm-up, second try', '', ...CLEAN],
    'a title with commas above semicolons': ['Exported May 1, 2024, 12', ...CLEAN.map(german)],
    'export details': ['Exported,yesterday,', 'Rows,3,', ',,', ...CLEAN],
    'a header in a comment': ['# by savetxt, today', `# ${HEADER}`, ...ROWS],
    'a code fence': ['```csv', ...CLEAN, '```'],
    'group names': [',loss,loss', ...CLEAN],
    "a terminal's colours": CLEAN.map((line) => `\u001b[32m${line}\u001b[0m`),
    'blank rows': CLEAN.flatMap((line) => [line, '', ' ', ',,']),
    padding: CLEAN.map((line) => ` ${line.replaceAll(',', ' , ')} ,`),
    quotes: CLEAN.map((line) => `"${line.replaceAll(',', '", "')}"`),
    'the header again and again': ROWS.flatMap((line) => [HEADER, line]),
    'rows out of order': [HEADER, ...ROWS.toReversed()],
    'an unnamed index': [',baseline,idea', ...ROWS],
    'an index that restarts': [',baseline,idea', ...ROWS.map((line) => line.replace(/^\d/, '0'))],
    'no seeds': CLEAN.map((line) => line.replace(/^\w+,/, '')),
    'a column of repeated text': CLEAN.map((line, index) => `${line},${['gpu', 'a', 'a', 'b'][index]}`),
  }),
)('reads the same scores with %s', (_, lines) => {
  expect(scores(lines, LOSS)).toEqual(SCORES);
  expect(compared(lines, LOSS).warnings.map(({ code }) => code)).toEqual(['too_few_pairs']);
});

it('matches names in any letter case, unless two differ only by it', () => {
  expect(Object.keys(scores([HEADER.toUpperCase(), ...ROWS], LOSS))).toEqual(['BASELINE', 'IDEA']);
  const lines = ['seed,Ab,aB', ...ROWS];
  expect(Object.keys(scores(lines, { ...LOSS, baseline: 'aB' }))).toEqual(['aB', 'Ab']);
  expect(() => compared(lines, { ...LOSS, baseline: 'ab' })).toThrow('fits several systems: Ab and aB');
});

it('takes numbers for the names of systems', () => {
  expect(scores(['seed,0.1,0.3', ...ROWS], { ...LOSS, baseline: '0.1' })['0.3']).toEqual(SCORES.idea);
  expect(scores(['seed,1.0,2.0', ...ROWS], { ...LOSS, baseline: '1' })['2.0']).toEqual(SCORES.idea);
});

it('takes an empty cell for a missing run, and NaN or inf for a diverged one', () => {
  const report = compared([...CLEAN, '3,0.5,', '4,n/a,0.4', '5,0.5,NaN', '6,-inf,0.4'], LOSS);
  expect(report.bench_report.protocol.paired_seeds).toEqual([0, 1, 2, 5, 6]);
  expect(report.bench_report.comparison).toMatchObject({ test: 'sign', idea_wins: 4, idea_losses: 1 });
  expect(warning(report, 'unpaired_seeds')).toBe(
    'Left out 2 seeds with no partner: baseline has no loss for seed 4; idea has no loss for seed 3.',
  );
});

it('names a missing run by its line where there are no seeds', () => {
  const report = compared(['baseline,idea', '1,2', '', '3,', '5,7'], LOSS);
  expect(warning(report, 'unpaired_seeds')).toContain('idea has no loss for line 4');
});

it('holds several ideas to the seeds that all have, and corrects their p', () => {
  const rows = [0, 1, 2, 3, 4, 5, 6, 7].map(
    (seed) => `${seed},${9 + seed},${seed / 2},${seed ? seed / 3 : ''}`,
  );
  const { comparisons } = compared(['seed,baseline,a,b', ...rows], { ...LOSS, idea: ['a', 'b', 'A'] });
  expect(comparisons).toMatchObject(
    ['a', 'b'].map((system) => ({ system, n_pairs: 7, p_value: 2 / 128, p_adjusted: 4 / 128 })),
  );
});

describe('a summary row', () => {
  const seedless = ['baseline,idea', '0.51,0.42', '0.63,0.4', '0.58,0.47'];

  it.each([
    [[...CLEAN, 'Mean,0.57,0.43'], 'line 5 (a summary of other rows)'],
    [[...CLEAN, 'mean ± sd,0.57 ± 0.05,0.43 ± 0.03'], 'line 5 (a summary of other rows)'],
    [[...CLEAN, 'Mittelwert,0.57,0.43'], 'line 5 (a word where the seeds are numbers)'],
    [[...CLEAN, ',1.72,1.29'], 'line 5 (no seed)'],
    [[...CLEAN, '3,1.72,1.29'], 'line 5 (a summary of other rows)'],
    [[...CLEAN, 'Made by a script'], 'line 5 (not part of the table)'],
    [[...seedless, '1.72,1.29'], 'line 5 (a summary of other rows)'],
    [[...seedless, '0.573333,0.43', '0.05,0.03'], 'lines 5 and 6 (a summary of other rows)'],
    [['task,baseline,idea', 'cola,0.51,0.42', 'Avg.,1,1', 'mrpc,0.63,0.4', 'rte,0.58,0.47'], 'line 3'],
  ])('is left out of %j', (lines, places) => {
    expect(scores(lines, LOSS)).toEqual(SCORES);
    expect(warning(compared(lines, LOSS), 'skipped_rows')).toContain(places);
  });

  it('is not seen in a run that lands on the mean by chance', () => {
    expect(scores([...seedless, '0.57,0.43'], LOSS).idea).toHaveLength(4);
  });
});

it.each([
  [[...CLEAN, '3,0.5,oops'], LOSS, 'results.csv: "oops" on line 5, under idea, is not a number'],
  [['seed,baseline,idea,note', '0,1,2,"a', 'b"', '1,x,2,', '2,1,2,'], LOSS, '"x" on line 4'],
  [[...CLEAN, '1,0.5,0.4'], LOSS, 'two rows for seed 1: lines 3 and 5'],
  [[...CLEAN, '3,0,5,0,4'], LOSS, 'Line 5 has 5 cells, but line 1 names 3 columns'],
  [[...CLEAN, '3,"0.5,0.4'], LOSS, 'A quote on line 5 is never closed'],
  [ROWS, LOSS, 'Found no row of column names'],
  [[HEADER], LOSS, 'There are no rows'],
  [[''], LOSS, 'The file is empty'],
  [CLEAN, {}, 'Choose with --goal, from minimize and maximize'],
  [['seed,a,b', ...ROWS], LOSS, 'Choose with --baseline, from a and b.'],
  [['baseline,a,b', ...ROWS], LOSS, 'Choose with --idea (once for each), from a and b.'],
  [CLEAN, { ...LOSS, idea: ['ida'] }, 'not among the systems: baseline and idea. Did you mean "idea"?'],
  [CLEAN, { ...LOSS, baseline: 'idea', idea: ['idea'] }, 'idea is both the baseline and an idea'],
  [CLEAN, { ...LOSS, margin: '0' }, '--margin must be a positive number'],
])('refuses %j with %j', (lines, flags, message) => {
  expect(() => compared(lines, flags)).toThrow(message);
});

it('finds equivalence within a margin', () => {
  const lines = [
    HEADER,
    ...[1, -1, 2, -2, 1, -1, 0, 1].map((gap, seed) => `${seed},${500 + seed},${500 + seed + gap}`),
  ];
  const conclusionAt = (margin) => compared(lines, { ...LOSS, margin }).bench_report.comparison.conclusion;
  expect(['1%', '5', '0.01%', '0.1'].map(conclusionAt)).toEqual([
    'equivalent',
    'equivalent',
    'inconclusive',
    'inconclusive',
  ]);
});

it('takes more rows than a function can take arguments', () => {
  const rows = Array.from({ length: 150_000 }, (_, seed) => `${seed},${seed % 7},${seed > 9 ? '' : 9}`);
  expect(warning(compared([HEADER, rows.join('\n')], LOSS), 'unpaired_seeds')).toContain(
    '21 and 149,978 more',
  );
});
