// Names the unit that is printed after a value. No value is converted.
import { matchAt } from './values.ts';

const SPELLINGS: [unit: string, spellings: string][] = [
  ['ns', 'ns'],
  ['µs', '[µμu]s'],
  ['ms', 'ms|msecs?|milliseconds?'],
  ['s', 's|secs?|seconds?'],
  ['min', 'mins?|minutes?'],
  ['h', 'h|hrs?|hours?'],
  ['B', 'B|bytes'],
];
const WORDS = `${SPELLINGS.map(([, spellings]) => spellings).join('|')}|[kKMGT]i?B`;
const UNIT = new RegExp(
  `[-+\\d.,e]{1,30} ?(%|(?:[a-zA-Z]{1,10}/[a-z]{1,10}|${WORDS})(?![\\w/@-]| *[:=]| -?\\d))`,
  'y',
);
const MATCHERS = SPELLINGS.map(([unit, spellings]) => [unit, new RegExp(`^(?:${spellings})$`)] as const);

const usualSpelling = (word: string): string =>
  MATCHERS.find(([, pattern]) => pattern.test(word))?.[0] ?? word.replace('kB', 'KB');

export const unitAt = (line: string, at: number): string | undefined =>
  matchAt(UNIT, line, at)?.[1]?.split('/').map(usualSpelling).join('/');
