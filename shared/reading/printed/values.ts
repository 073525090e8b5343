// Reads one printed value. Whatever could be two different numbers is read as neither.
import type { Value } from '../series/sample.ts';

export interface ValueAt {
  value: Value;
  end: number;
}

/** A name and its value. `at` is where in the line the value starts. */
export interface Pair {
  name: string;
  value: Value;
  at: number;
  /** Set where a sign does not join the two. */
  form?: 'extracted' | 'unsigned' | 'table';
}

const { raw } = String;
const sticky = (source: string): RegExp => new RegExp(source, 'iy');

/** Matches a sticky expression at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const TYPE = raw`(?:\w{1,20}\.){0,3}(?:\w{0,10}(?:tensor|array)|b?float\d*|u?int\d*|double|decimal)`;
const OPENER = sticky(raw`(?:${TYPE})?\( *|\[ *|['"]`);
const DEEPEST = 6;
/** A call may have keywords after its number, as in `tensor(0.12, device='cuda:0')`. */
const CALL_END = sticky(raw` *(?:, *(?:\w+=(?:[^()]|\([^()]{0,40}\)){0,200})?)?\)`);
const LIST_END = sticky(raw` *\]`);
const CLOSERS: Record<string, RegExp> = { '(': CALL_END, '[': LIST_END, "'": /'/y, '"': /"/y };

// Julia writes the exponent of a Float32 with an f.
const NUMBER = sticky(
  raw`([-+−]?)(?:(nan)|(inf(?:inity)?)|(\d+\.\d+f-?\d+|(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?))`,
);
/** With a decimal point, the commas can only group thousands. */
const GROUPED = /-?[1-9]\d{0,2}(?:,\d{3})+\.\d+/y;
/** Of whole numbers only, since `0.12/0.15` is more often two values. */
const QUOTIENT = /(\d+(?:\.0+)?) ?\/ ?([1-9]\d*(?:\.0+)?)(?!\d|\.\d| ?%)/y;

const RATE = '[a-z]{1,10}/(?:s|sec|it|iter|step|batch|epoch)';
// After a space, `min` and `x` are more likely to start the next name.
const UNITS = ` ?(?:${RATE}|[mµμun]?s|secs?|seconds|[KMGT]i?B|dB)|mins?|x`;
const UNIT = new RegExp(raw` ?%|(?:${UNITS})(?![\w/.@-]| *[:=]| \d)`, 'y');
const PERCENT = / ?%/y;
const BOUNDARY = /$|[\s;()\]}|│'"!?±，。]|\+\/?-|[,:](?!\.?\d)|\.+(?![\w.])/y;
/** What makes the number before it only a part: of a list, a sum, a change, a duration or a multiple. */
const CONTINUATION = new RegExp(
  [
    raw`,? +[-+]?\.?\d[\d.]*(?:e[-+]?\d+)?%?(?:$|[\s,;)\]])`,
    raw` +(?:[*/+^x×]|-+>|→) *-?\.?\d`,
    raw` (?:d|days?|h|hours?|m|mins?|minutes?),? ?\d`,
    raw` (?:[kKMB]|thousand|million|billion)(?:$|[\s,;.)])(?! *[:=])`,
  ].join('|'),
  'y',
);
/** The `, 512 images` or `, 3.5 it/s` after a decimal is another quantity, and no part of it. */
const NEW_QUANTITY = new RegExp(
  raw`(?<=\.\d+),? +(?:\d+ [a-z]+|[\d.]+ (?:${RATE}|m?s))(?:$|[,;)\]]| (?![:=]))`,
  'y',
);
/** The `45%|` of a progress bar. */
const BAR = /\d+%\|[^\w]/y;

function bareNumber(text: string, at: number, listed: boolean): ValueAt | undefined {
  const number = matchAt(NUMBER, text, at);
  if (!number) return undefined;
  const [whole, sign, nan, infinity, digits] = number;
  const end = at + whole.length;
  const next = text.charAt(end);
  if (digits === undefined && /\p{L}/u.test(next)) return undefined;
  const grouped = next === ',' && !listed && matchAt(GROUPED, text, at);
  if (grouped) return { value: Number(grouped[0].replaceAll(',', '')), end: GROUPED.lastIndex };
  const quotient = (next === '/' || next === ' ') && matchAt(QUOTIENT, text, at);
  if (quotient) return { value: Number(quotient[1]) / Number(quotient[2]), end: QUOTIENT.lastIndex };
  if (nan) return { value: Number.NaN, end };
  const size = infinity ? Infinity : Number(digits?.replace(/f/i, 'e'));
  return { value: sign === '' || sign === '+' ? size : -size, end };
}

/** A number inside any brackets, quotes and calls such as `tensor([…])`. */
function wrappedNumber(text: string, at: number, depth: number): ValueAt | undefined {
  const bare = bareNumber(text, at, depth > 0);
  if (bare) return bare;
  const opener = depth < DEEPEST && matchAt(OPENER, text, at)?.[0];
  if (!opener) return undefined;
  const inner = wrappedNumber(text, at + opener.length, depth + 1);
  const closer = CLOSERS[opener.trimEnd().slice(-1)];
  if (!inner || !closer) return undefined;
  const end = matchAt(PERCENT, text, inner.end) ? PERCENT.lastIndex : inner.end;
  return matchAt(closer, text, end) ? { ...inner, end: closer.lastIndex } : { value: 'unclear', end };
}

/** The value that starts at `at`. Where it is `text`, `end` is `at`. */
export function readValue(text: string, at: number): ValueAt {
  const number = matchAt(BAR, text, at) ? undefined : wrappedNumber(text, at, 0);
  if (!number) return { value: 'text', end: at };
  const end = matchAt(UNIT, text, number.end) ? UNIT.lastIndex : number.end;
  const continues = matchAt(CONTINUATION, text, end) && !matchAt(NEW_QUANTITY, text, end);
  const clear = !continues && matchAt(BOUNDARY, text, end);
  return { value: clear ? number.value : 'unclear', end };
}

/** The value of a text that should hold nothing else, but for punctuation after it. */
export function parseValue(text: string): Value {
  const trimmed = text.trim();
  const { value, end } = readValue(trimmed, 0);
  return typeof value === 'number' && /[\p{L}\d]/u.test(trimmed.slice(end)) ? 'unclear' : value;
}

const DIGITS =
  /(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?=\.\d)|\d+|(?=\.\d))(?:\.(\d*))?(?:[ef]([-+]?\d+))?( ?%| ?\/ ?\d)?/i;
/** No format rounds to more decimals than this. */
const MOST_DECIMALS = 12;

/** The worth of the last digit of the number at `at`. None for a count or a quotient, and 0 for one printed in full. */
export function resolutionAt(line: string, at: number): number | undefined {
  const [, decimals, exponent, after] = DIGITS.exec(line.slice(at, at + 60)) ?? [];
  if (after?.includes('/') || (decimals ?? exponent ?? after) === undefined) return undefined;
  const places = decimals?.length ?? 0;
  const resolution = Number(`1e${Number(exponent ?? 0) - places}`);
  return places <= MOST_DECIMALS && resolution < Infinity ? resolution : 0;
}

const BESIDE = sticky(
  raw`[-+\d.e]{1,30}(%?) {0,3}[([] {0,8}(?:(?:running )?(?:avg|average|mean)\.?[:= ] {0,8})?([-+]?\d+\.\d+(?:e[-+]?\d+)?)\1 *[)\]]`,
);

/** The `0.6` of `0.5 (0.6)` or `0.5 [0.6]`, and its place. */
export function besideAt(line: string, at: number): { value: number; at: number } | undefined {
  const [whole, , digits] = matchAt(BESIDE, line, at) ?? [];
  return whole && digits ? { value: Number(digits), at: at + whole.lastIndexOf(digits) } : undefined;
}
