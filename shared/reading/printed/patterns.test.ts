import { expect, it } from 'vitest';
import { compilePattern, LinePattern } from './patterns.ts';

it.each([
  ['(?P<value>\\d+)', 'a 12', '12'],
  ['(?<value>\\d+)', 'a 12', '12'],
  ['(?i)loss', 'LOSS', 'LOSS'],
  ['(?P<q>[\'"])a(?P=q)', '"a"', '"a"'],
  ['\\Aa(?#note)b{,2}\\Z', 'abb', 'abb'],
  ['[]a]+', 'x]a', ']a'],
  ['[(?P<]+', 'xP<', 'P<'],
  ['\\(?P<', 'P<', 'P<'],
  ['loss\\:\\ \\d', 'loss: 1', 'loss: 1'],
])('compiles %s', (source, text, match) => {
  expect(compilePattern(source).exec(text)?.[0]).toBe(match);
});

it.each(['(', '[a', '(?x)a b', 'a++', '(?>a)', '\\p{L}', '[[:digit:]]+'])('refuses %s', (source) => {
  expect(() => compilePattern(source)).toThrow(SyntaxError);
});

it('finds the same match wherever it lies in a long line', () => {
  const pattern = new LinePattern('\\bloss (\\S+)');
  for (let at = 0; at < 4200; at++) {
    const line = `${' '.repeat(at)}loss 0.125${' '.repeat(4200 - at)}`;
    expect(pattern.find(line)).toEqual({ text: '0.125', at: at + 5, complete: true });
  }
});

it("anchors to the line's ends, not a window's", () => {
  const line = `a${'1'.repeat(5000)}b`;
  expect(new LinePattern('^1').find(line)).toBeUndefined();
  expect(new LinePattern('1$').find(line)).toBeUndefined();
  expect(new LinePattern('1+').find(line).complete).toBe(false);
});
