import { expect, it } from 'vitest';
import { matchesMetricsFrom } from './metrics-from.ts';

const FILES = ['m.csv', 'runs/a/m.csv', '../logs/m.csv', '{output}/r.json', '{checkpoint}/a/m.csv'];

it.each([
  [['.'], ['m.csv', 'runs/a/m.csv']],
  [['./runs/'], ['runs/a/m.csv']],
  [['**/*.csv', '!runs'], ['m.csv']],
  [['../logs'], ['../logs/m.csv']],
  [['..'], ['m.csv', 'runs/a/m.csv', '../logs/m.csv']],
  [
    ['{output}', '{checkpoint}/*/m.csv'],
    ['{output}/r.json', '{checkpoint}/a/m.csv'],
  ],
  [['a', 'r.json'], []],
])('takes %j to mean %j', (patterns, files) => {
  expect(FILES.filter(matchesMetricsFrom(patterns))).toEqual(files);
});
