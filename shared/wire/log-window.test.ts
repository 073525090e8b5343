import { expect, it } from 'vitest';
import { limits } from '../model/limits.ts';
import { keptHalfOf, logWindow, wholeCharacters } from './log-window.ts';

const HALF = keptHalfOf(limits.logBytes);
const PIECE = limits.view.logBytes;

it('gives a short log from any position, and by default its end', () => {
  expect(logWindow(10, 10, 4)).toEqual({ start: 4, end: 10, position: 4 });
  expect(logWindow(10, 10, 99)).toEqual({ start: 10, end: 10, position: 10 });
  expect(logWindow(PIECE + 5, PIECE + 5, undefined)).toEqual({ start: 5, end: PIECE + 5, position: 5 });
});

it('steps over the middle of a long log, and the line that stands for it', () => {
  const [kept, printed] = [2 * HALF + 40, 5 * HALF];
  expect(logWindow(kept, printed, HALF - 3)).toEqual({ start: HALF - 3, end: HALF, position: HALF - 3 });
  expect(logWindow(kept, printed, HALF)).toEqual({
    start: HALF + 40,
    end: HALF + 40 + PIECE,
    position: 4 * HALF,
  });
  expect(logWindow(kept, printed, printed - 7)).toEqual({
    start: kept - 7,
    end: kept,
    position: printed - 7,
  });
});

it('holds back a character that is cut in two', () => {
  const bytes = Buffer.from('aé😀');
  expect([0, 1, 2, 3, 4, 6, 7].map((length) => wholeCharacters(bytes.subarray(0, length)))).toEqual([
    0, 1, 1, 3, 3, 3, 7,
  ]);
});
