// What a line says about a value besides its name: a heading, a rank, a batch number.
import type { Context, Count } from '../series/sample.ts';
import { isHeldOut, SPLIT_WORDS, splitOf } from '../series/words.ts';
import { COUNTER, LOG_WORD } from './names.ts';
import { unitAt } from './units.ts';
import { besideAt, type Pair } from './values.ts';

/** How far to either side of a value its context may lie. */
const REACH = 300;

const REMARK =
  /\b(?:best|sav(?:ed|ing)|checkpoint|improv\w*|(?:de|in)creased|early[ _]?stop\w*|restor\w*|resum\w*|loaded|loading|previous|lowest|highest|so far|monitor\w*|patience|warning)\b/i;

/** Whether the words look back on a value, as `saving the best model` does, and report no new one. */
export const isRemark = (text: string): boolean => REMARK.test(text);

const BAR = /%\||[━█▏▎▍▌▋▊▉]|\[[=>.]{5}|it\/s|s\/it|ETA:/;
const TIME = /\d{2,4}[-/]\d\d[-/]\d{2,4}|\d+:\d\d(?::\d\d)?(?:[.,]\d+)?|^[IWE]\d{4} \S+ +\d+/g;
const WHOLE = /(?<![\d.]|\de[-+])\d+(?![\d.]|e[-+]\d| ?m?s\b)/g;
const POSITION =
  /(?<![a-z])(?:(?:mini)?batch|it|itr|i|idx|episode|update|round)(?:_idx|_id)?\W{1,3}\d+|\[ *\d+ *\/ *\d+/gi;
const PROGRESS = /(?<!\d)\d+(?:%| ?(?:\/|of|,) *\d+)/g;
const PART =
  /(?<![a-z/])(?<!lora[_ ]|mean[_ ]|avg[_ ])(?:(rank|worker|replica|process|fold)['"]?[ _:=#-]{0,3}|(gpu|dataloader|(?<=\[)default) ?)(\d{1,4})(?![\w.])/i;
/** These count only before the name, where they are no setting or result. */
const LEADING_PART =
  /(?<![\w/-])(class|task|client|run|trial|repeat|seed)['"]?[ _:=#[-]{0,3}(\d{1,4})(?![\w-]|\.\d)/i;
const BATCH = /(?<!epoch:? {0,3})\[ *(\d+) *\/ *(\d+) *\]/i;
/** One in round brackets counts right answers. */
const BAR_COUNT = /(?<![^\s|])(?<!(?:epoch|[:=]) *)(\d+)\/(\d+)(?!\S)/i;
/** As `srun --label` starts each line. */
const TASK = /^ {0,3}(\d{1,4}): /;

const KEYED = /(?<![\w/-])(?:split|phase|mode|stage|set|subset|dataset)['"]? ?[:=] ?['"]?([a-z][\w-]{0,30})/i;
const ALONE = `(?<![\\w/.@'-])(${SPLIT_WORDS})`;
const SPLIT = new RegExp(`${ALONE}(?![\\w/@='-]|\\.\\w)`, 'gi');
/** The `train` of `train loss 1, val loss 2` heads nothing, where that of `Train: val loss 2` does. */
const MARKED_SPLIT = new RegExp(`${ALONE}(?= ?[:\\])])`, 'gi');
const AVERAGED = /(?<![\w/])(?:EMA|SWA)(?![\w/=])/i;
const WORDS = '[a-z][\\w-]{0,30}(?: [a-z][\\w-]{0,30}){0,2}';
const PHRASE = new RegExp(
  `\\[(${WORDS})\\]|(?<![\\w/.:-])(${WORDS}): +(?=$|\\[|[a-z][\\w@/ -]{0,40}[:=])`,
  'gi',
);
const TRAILING = new RegExp(`[([](${SPLIT_WORDS})[)\\]]$`, 'i');
const FILLER =
  /^(?:final|results?|metrics?|summary|stats|scores?|performance|done|finished|completed?|end|total|average|info|debug|progress|set|phase|running|starting|on|the|of|model)$/i;

const saysNothing = (word: string): boolean =>
  FILLER.test(word) ||
  LOG_WORD.test(word) ||
  COUNTER.test(word.replace(/[_-]?\d+$/, '')) ||
  PART.test(`[${word}`);

function headingIn(before: string, around: string, name: string): string | undefined {
  const keyed = KEYED.exec(around)?.[1];
  if (keyed && splitOf(keyed)) return keyed;
  const split = before.match(splitOf(name) ? MARKED_SPLIT : SPLIT)?.at(-1);
  const averaged = AVERAGED.exec(before)?.[0];
  if (averaged) return split ? `${split} ${averaged}` : averaged;
  const phrases = /[:[]/.test(before) ? [...before.matchAll(PHRASE)] : [];
  const phrase = phrases
    .map(([, bracketed, words]) => (bracketed ?? words ?? '').split(' ').filter((word) => !saysNothing(word)))
    .findLast((words) => words.length > 0);
  // `Test clean:` is another heading than `Test other:`.
  if (split) return phrase?.includes(split) ? phrase.join(' ') : split;
  return (
    TRAILING.exec(around)?.[1] ?? phrase?.join(' ') ?? (keyed && !saysNothing(keyed) ? keyed : undefined)
  );
}

function partIn(before: string, around: string, line: string): string | undefined {
  const [, word, other, number = TASK.exec(line)?.[1]] = PART.exec(around) ?? [];
  if (number) return `${(word ?? other ?? 'rank').replace('default', 'rank')} ${Number(number)}`;
  const [, leading, count] = LEADING_PART.exec(before) ?? [];
  return leading && `${leading.toLowerCase()} ${Number(count)}`;
}

function countIn(text: string, pattern: RegExp): Count | undefined {
  const [, done, total] = pattern.exec(text) ?? [];
  return done ? { done: Number(done), total: Number(total) } : undefined;
}

export function contextOf(line: string, { name, at, form }: Pair, hasFineStep: boolean): Context {
  const start = Math.max(0, at - REACH);
  const around = line.slice(start, at + REACH);
  const upToValue = line.slice(start, at);
  const nameAt = form === 'extracted' ? -1 : upToValue.lastIndexOf(name);
  const before = nameAt < 0 ? upToValue : upToValue.slice(0, nameAt);
  // The values of earlier pairs are no counters, even where they are whole.
  const lead = before.replace(TIME, '').split(/\d\.\d/, 1)[0] ?? '';
  // Under an epoch, any whole number may count batches. Under a step, or for held-out data, it may as well be a rank.
  const counts = lead.match(hasFineStep || isHeldOut(name) ? PROGRESS : WHOLE) ?? [];
  const isRedrawn = BAR.test(around);
  return {
    hasFineStep,
    heading: headingIn(before, around, form === 'extracted' ? '' : name),
    part: partIn(before, around, line),
    unit: unitAt(line, at),
    batch: countIn(before, BATCH),
    bar: isRedrawn ? countIn(around, BAR_COUNT) : undefined,
    beside: besideAt(line, at)?.value,
    marks: [...counts, ...(around.match(POSITION) ?? [])].join(),
    isRedrawn,
    isRemark: isRemark(lead),
  };
}

const LONGEST_HEADING_LINE = 120;

/** The heading that a line of its own gives to those below it, such as `=== Test results ===`. */
export function headingLine(line: string): { heading: string; needsIndent: boolean } | undefined {
  if (line.length > LONGEST_HEADING_LINE || /\d\.\d|[:=] ?\d+$/.test(line.replace(TIME, '')))
    return undefined;
  const words = (line.match(/(?<![\d\p{L}])\p{L}[\p{L}\w-]*/gu) ?? []).filter((word) => !saysNothing(word));
  const heading = words.at(-1);
  if (!heading) return undefined;
  if (words.every((word) => /^\p{L}+$/u.test(word) && splitOf(word))) return { heading, needsIndent: false };
  return words.length === 1 && /^\S.*:$/.test(line) ? { heading, needsIndent: true } : undefined;
}

const BROKEN_LOSS =
  /\bloss\b[^.,;]{0,30}\b(?:nan|inf|not finite)\b|\b(?:nan|inf|invalid|non-finite) (?:\w+ ){0,2}loss\b/i;
const STOPS = /\b(?:stopping|stopped|terminating|terminated|aborting|aborted|exiting)\b/i;

/** As `Loss is nan, stopping training` and Keras' `Invalid loss, terminating training` do. */
export const givesUp = (line: string): boolean =>
  line.length < REACH && STOPS.test(line) && BROKEN_LOSS.test(line) && !/\b(?:if|when|no|best)\b/i.test(line);
