// Values that do not follow their name: one that stands before it, and one under it in a table with many columns.
import { escaped } from '../../util/regexp.ts';
import { type Pair, parseValue } from './values.ts';

export interface Placed {
  at: number;
  value: number;
  /** For `extract`. */
  pattern: string;
}

const NUMBER = '[-+\\d.e%/]+';
const BORDER = '[\\s|│┃]';
/** A title may have single spaces in it, if wider gaps or borders part the columns. */
const TITLE = /[^\s|│┃]+(?: [^\s|│┃]+)*/g;
const WORD = /[^\s|│┃]+/g;

export const spelled = (name: string): string => escaped(name).replace(/[ _/]/g, '[ _/]');

/** As in `reached 85.2% accuracy on the test set`. */
export function valueBefore(name: string): (line: string, pairs: readonly Pair[]) => Placed | undefined {
  const rest = ` (?:(?:final|test|val|validation) )?${spelled(name)}(?=$|[,;)!]|\\.(?!\\w)| (?:on|after|at|in|with|over)\\b)`;
  const pattern = new RegExp(`(?<![\\w./-])(\\d*\\.\\d+%?|\\d+%)${rest}`, 'i');
  return (line, pairs) => {
    const match = pattern.exec(line);
    if (!match || pairs.some(({ at, form }) => at === match.index && !form)) return undefined;
    const written = match[0].slice(match[1]?.length);
    return { at: match.index, value: Number.parseFloat(match[0]), pattern: `([\\d.]+)%?${escaped(written)}` };
  };
}

/** Follows the column that has the name for its title. */
export function valueUnder(name: string): (line: string) => Placed | undefined {
  const isTitle = new RegExp(`^${spelled(name)}$`, 'i');
  const isNamed = new RegExp(spelled(name), 'i');
  let column: { index: number; count: number; cells: RegExp } | undefined;
  return (line) => {
    // A progress bar may follow the titles.
    const head = isNamed.test(line) ? line.replace(/: +\d+%.*/, '') : '';
    for (const cells of head && !/\d\.\d|[=:]/.test(head) ? [TITLE, WORD] : []) {
      const titles = head.match(cells) ?? [];
      const index = titles.findIndex((title) => isTitle.test(title));
      if (index < 0 || titles.length < 2) continue;
      column = { index, count: titles.length, cells };
      return undefined;
    }
    if (!column || !/[\p{L}\d]/u.test(line)) return undefined;
    const row = [...line.matchAll(column.cells)];
    const cell = row[column.index];
    const value = parseValue(cell?.[0] ?? '');
    // Two words and then a word and a number may as well be prose.
    const isProse =
      row.length < 3 && row.some(([text]) => parseValue(text) === 'text') && !/[|│┃]/.test(line);
    if (!cell || isProse || row.length !== column.count || typeof value !== 'number') {
      column = undefined;
      return undefined;
    }
    const shapes = row.map(([text]) => (typeof parseValue(text) === 'number' ? NUMBER : escaped(text)));
    shapes[column.index] = `(${NUMBER})`;
    return { at: cell.index, value, pattern: `^${BORDER}*${shapes.join(`${BORDER}+`)}${BORDER}*$` };
  };
}
