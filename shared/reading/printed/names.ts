// Finds the name that stands before a sign.
import { limits } from '../../model/limits.ts';
import {
  AMOUNT,
  anyOf,
  EPOCH,
  GLOBAL_STEP,
  PLURAL,
  ROUND,
  STEP,
  STEPS_SO_FAR,
  UPDATE,
} from '../series/step-words.ts';

const WORD = /^(?:[\p{L}_]|\d+[-_]\p{L})/u;
const WHOLE_NUMBER = /^\d+$/;
const WORD_CHARACTER = /[\p{L}\p{M}\p{N}\p{Cs}_/.@-]/u;
const ASCII_WORD_CHARACTERS = Array.from({ length: 128 }, (_, code) =>
  WORD_CHARACTER.test(String.fromCharCode(code)),
);
/** As in `loss (val)` and `acc[%]`. */
const QUALIFIER = / ?(?:\([\p{L}%][^()]{0,30}\)|\[[\p{L}%][^[\]]{0,30}\])$/u;
/** The last word of a logger's prefix. */
export const LOG_WORD = /^(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|CRITICAL|[AP]M|UTC|GMT)$/;
/** The number after one of these changes from line to line, so it is no part of a name, as that of `top 5` is. */
export const COUNTER = anyOf(GLOBAL_STEP, STEP, EPOCH, UPDATE, ROUND, PLURAL, 'global_steps|batch|seed');
/** These are counters too, but may also be results. */
const TALLY = anyOf(STEPS_SO_FAR, AMOUNT);

/** Inside a word, as in `valid_1's`, and no quotation mark. */
const APOSTROPHE = /^[\p{L}\d]['’]\p{L}/u;

function wordStart(line: string, floor: number, end: number): number {
  let start = end;
  while (
    start > floor &&
    ((ASCII_WORD_CHARACTERS[line.charCodeAt(start - 1)] ?? WORD_CHARACTER.test(line.charAt(start - 1))) ||
      (start - 1 > floor && APOSTROPHE.test(line.slice(start - 2, start + 1))))
  )
    start--;
  return start;
}

/** The words that end at `end`, joined by single spaces, back to the first thing that is not a word. */
function wordsBefore(line: string, floor: number, end: number, longest: number): string {
  let nameStart = end;
  let wordEnd = end;
  let afterNumber = -1;
  while (true) {
    const start = wordStart(line, floor, wordEnd);
    // Dashes start a flag, and an ellipsis ends a sentence.
    const word = line.slice(start, wordEnd).replace(/^.*\.\.|^-+/, '');
    if (end - (wordEnd - word.length) > longest || LOG_WORD.test(word)) break;
    if (afterNumber >= 0 && (COUNTER.test(word) || TALLY.test(word))) break;
    if (WHOLE_NUMBER.test(word)) afterNumber = wordEnd;
    else if (WORD.test(word)) {
      nameStart = wordEnd - word.length;
      afterNumber = -1;
    } else break;
    if (start <= floor || line[start - 1] !== ' ' || start + word.length !== wordEnd) break;
    wordEnd = start - 1;
  }
  return line.slice(nameStart, end);
}

/** The name before the sign at `sign`, starting no earlier than `floor`. Empty where there is none. */
export function nameBefore(line: string, floor: number, sign: number): string {
  let end = sign;
  while (end > floor && (line[end - 1] === ' ' || line[end - 1] === '\t')) end--;
  if (end === floor) return '';
  const last = line.charAt(end - 1);
  if (last === '"' || last === "'") {
    const before = line.slice(floor, end - 1);
    const name = before.slice(before.lastIndexOf(last) + 1);
    return name.length < before.length && isName(name) ? name : '';
  }
  const qualifier = last === ')' || last === ']' ? (QUALIFIER.exec(line.slice(floor, end))?.[0] ?? '') : '';
  const words = wordsBefore(line, floor, end - qualifier.length, limits.nameLength - qualifier.length);
  return words && words + qualifier;
}

/** Whether a quoted key can name a metric. */
export const isName = (key: string): boolean => key.length <= limits.nameLength && /\p{L}/u.test(key);
