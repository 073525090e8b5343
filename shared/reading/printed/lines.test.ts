import { expect, it } from 'vitest';
import { LineSplitter, LONGEST_LINE_BYTES } from './lines.ts';

function split(text, size = Infinity) {
  const lines = [];
  const splitter = new LineSplitter((line, whole) => lines.push({ line, whole }));
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size));
  splitter.endLine();
  return lines;
}

it.each([
  ['\uFEFFa\r\n\n b \rc\b\bd', ['a', ' b', 'c', 'd']],
  ['\x1b[1;32mloss\x1b(B\x1b[m=\x1b[38:5:2m0.5', ['loss=0.5']],
  ['\x1b]8;;http://a\x1b\\link\x1b]0;title\x07', ['link']],
  ['1\x1b[2K2\x003', ['1\t2\t3']],
])('cleans %j', (text, lines) => {
  expect(split(text, 1).map(({ line }) => line)).toEqual(lines);
});

it('cuts an endless line at the same places however it arrives', () => {
  const text = `${'é'.repeat(LONGEST_LINE_BYTES)}\nnext`;
  expect(split(text).map(({ whole }) => whole)).toEqual([false, false, false, true]);
  expect(split(text, 4097)).toEqual(split(text));
});
