import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EscapeFilter, logLines } from './escapes.ts';

const filtered = (pieces, redraws = false) => {
  const filter = new EscapeFilter(redraws);
  return pieces.map((piece) => filter.push(piece)).join('') + filter.end();
};

it('takes out whole sequences, wherever the text is cut', () => {
  const text = 'a\x1b[1;31mb\x1b]0;title\x07c\x1b]8;;x\x1b\\d\x1b(Be\x9b2Jf\x1bPq\x9cg\x1bc\u202eh\b\té\r\n';
  for (let at = 0; at <= text.length; at++)
    expect(filtered([text.slice(0, at), text.slice(at)])).toBe('abcdefgh\té\n');
});

it('lets no control character through', () => {
  const unit = fc.constantFrom(...'\x1b\x9b\x9d\x07\r\n\0[]P\\;1m ');
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit })),
      (pieces) => void expect(filtered(pieces).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u),
    ),
  );
});

it('loses only one line to a sequence that never ends', () => {
  expect(filtered(['a\x1b]0;oops\nb'])).toBe('a\nb\n');
});

it('redraws a progress bar, or gives each of its states a line', () => {
  const bar = ['\r10%\r', '90%\r', '\ndone'];
  expect(filtered(bar, true)).toBe('10%\r90%\ndone\n');
  expect(filtered(bar)).toBe('10%\n90%\ndone\n');
  expect(logLines(bar.join(''))).toEqual(['90%', 'done']);
});
