import { expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const ROWS = [
  { system: 'idea', seed: 1, loss: 0.4 },
  { system: 'baseline', seed: 0, loss: 1.234 },
  { system: 'baseline', seed: 1, loss: 0.6 },
  { system: 'idea', seed: 0, loss: 0.3 },
];
const LINES = ROWS.map((row) => JSON.stringify(row));
const read = (text) => compared(text, { metric: 'loss' }, 'log.txt');

it.each(
  Object.entries({
    lines: LINES,
    'an array': JSON.stringify(ROWS),
    'an indented array': JSON.stringify(ROWS, null, 2),
    'indented objects': ROWS.map((row) => JSON.stringify(row, null, 2)),
    'a log above': ['[INFO] starting', "{'lr': 0.1}", ...LINES],
    'nested keys': ROWS.map(({ loss, ...config }) => JSON.stringify({ config, summary: { loss } })),
    'wide lines': [
      '{"seed": 1, "baseline": 0.6, "idea": 0.4}',
      '{"idea": "0.3", "baseline": 1.234, "seed": 0}',
    ],
  }),
)('reads %s', (_, text) => {
  expect(scores(text, { metric: 'loss' }, 'log.txt')).toEqual({ baseline: [1.234, 0.6], idea: [0.3, 0.4] });
});

it("takes Python's NaN and Infinity for diverged, and null for missing", () => {
  const report = read([
    '{"seed": "a \\" NaN}", "baseline": NaN, "idea": 1}',
    '{"seed": "b", "baseline": 2, "idea": -Infinity}',
    '{"seed": "c", "baseline": 3, "idea": null}',
  ]);
  expect(report.bench_report.protocol.paired_seeds).toEqual(['a " NaN}', 'b']);
  expect(report.systems.map(({ per_seed }) => per_seed)).toEqual([
    [null, 2],
    [1, null],
  ]);
});

it('says which lines among the rows are not JSON', () => {
  expect(warning(read(LINES.toSpliced(2, 0, 'CUDA warning')), 'skipped_rows')).toContain('line 3 (not JSON)');
});

it.each([
  [[...LINES, '{"system": "idea", "se'], 'The JSON that starts on line 5 is broken or cut short'],
  [JSON.stringify([...ROWS, { ...ROWS[0], loss: 9 }]), 'rows 1 and 5'],
  [JSON.stringify([...ROWS, 7]), 'Row 5 is not an object'],
  [
    [...LINES, '{"system": "idea", "seed": 2, "loss": [1, 2]}'],
    '"[1,2]" on line 5, under loss, is not a number',
  ],
  ['{"baseline": 0.5, "idea": 0.4}', 'neither a list of runs nor a report'],
])('refuses %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
