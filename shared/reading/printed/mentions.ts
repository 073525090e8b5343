// Notices lines that give a wanted metric a value in a form that is not read, such as `Final loss is 0.3`.

import { escaped } from '../../util/regexp.ts';
import { quote } from '../series/quote.ts';
import type { Sample } from '../series/sample.ts';
import { isHeldOut, SPLIT_WORDS, splitOf } from '../series/words.ts';
import { isRemark } from './context.ts';
import { type Placed, spelled, valueBefore, valueUnder } from './other-places.ts';
import { type Pair, parseValue, readValue, resolutionAt } from './values.ts';

export interface Mention {
  sample: Sample<number>;
  /** For `extract`. */
  pattern: string;
  /** It calls itself final, so it counts as later than any line of the other stream. */
  isFinal: boolean;
  /** It was read, and is listed under a longer name. */
  isListed?: boolean;
}

const LONGEST_LINE = 1000;
/** Words that may stand between a name and its value without making it that of something else. */
const LINKS = `is|was|of|at|on|in|the|a|to|for|after|over|equals?|reached|reaches|achieved|about|now|ended|came|up|out|final|value|score|set|data|model|network|images|samples|examples|epochs?|steps?|${SPLIT_WORDS}`;
const GAP = `(?:[\\s:=>~≈→|│,()\\[\\]-]{1,60}(?:(?:${LINKS}|\\d+)(?![\\w.]))){0,12}?[\\s:=>~≈→|│,()\\[\\]-]{1,60}?`;
const VALUE = '-?\\d*\\.\\d+(?! ?(?:m?s|sec|seconds|min)\\b|\\d)|\\d+(?:e-\\d| ?%(?!\\|))|nan\\b|\\d+\\.?$';

/** Matches the same words with other counts in them. */
function patternFor(lead: string, token: string): string {
  const words = escaped(lead)
    .replace(/\s+/g, '\\s+')
    .replace(/\b\d+\b/g, '\\d+');
  return `${words}(${typeof parseValue(token) === 'number' ? '\\S+' : '[-+\\d.e]+|nan'})`;
}

export class Mentions {
  /** By wanted name, the latest. */
  readonly found = new Map<string, Mention>();
  readonly #seen = new Set<string>();
  readonly #patterns: [name: string, pattern: RegExp][];
  readonly #finders: (readonly [
    name: string,
    find: (line: string, pairs: readonly Pair[]) => Placed | undefined,
  ])[];

  constructor(names: readonly string[]) {
    this.#patterns = names.map((name) => [
      name,
      new RegExp(`(?<![\\w/@-])${spelled(name)}${GAP}(?=${VALUE})`, 'i'),
    ]);
    this.#finders = names.flatMap((name) =>
      [valueBefore(name), valueUnder(name)].map((find) => [name, find] as const),
    );
  }

  /** A second coming also takes back the first. */
  #isFirst(wanted: string, printed: string): boolean {
    const key = `${wanted}\n${splitOf(printed)}`;
    const isFirst = !this.#seen.has(key);
    this.#seen.add(key);
    if (!isFirst && !this.found.get(wanted)?.isFinal) this.found.delete(wanted);
    return isFirst;
  }

  /** `pairs` are what the line was read as. */
  read(line: string, pairs: readonly Pair[], place: Omit<Sample, 'value'>): void {
    if (line.length > LONGEST_LINE) return;
    for (const [name, find] of this.#finders) {
      const placed = find(line, pairs);
      if (!placed || isRemark(line)) continue;
      const { at, value, pattern } = placed;
      const sample = { ...place, value, line: quote(line, at), resolution: resolutionAt(line, at) };
      this.found.set(name, { sample, pattern, isFinal: false });
    }
    for (const [name, pattern] of this.#patterns) {
      const match = pattern.exec(line);
      if (!match) continue;
      const at = match.index + match[0].length;
      const pair = pairs.find((each) => each.at === at && typeof each.value === 'number');
      if (pair?.name === name && !pair.form) continue;
      const before = line.slice(0, match.index);
      const words = /(?:\p{L}+:? ){0,2}$/u.exec(before.slice(-60))?.[0] ?? '';
      const isFinal = /\bfinal\b/i.test(words) && (isHeldOut(words) || !splitOf(words));
      // Read as another metric, which the report lists.
      const isOwnMetric = pair && (!pair.form || (splitOf(pair.name) ?? splitOf(name)) !== splitOf(name));
      // A held-out score that comes just once, as `Test accuracy 0.85` does, is likelier the result than another metric.
      const isResult =
        isFinal ||
        (pair !== undefined &&
          pair.form !== 'extracted' &&
          !splitOf(name) &&
          isHeldOut(pair.name) &&
          this.#isFirst(name, pair.name));
      if ((isOwnMetric && !isResult) || isRemark(isFinal ? words : line.slice(0, at))) continue;
      const token = /^\S+/.exec(line.slice(at))?.[0] ?? '';
      const { value } = readValue(line, at);
      if (typeof value !== 'number' || (!isFinal && /^\d+\.?(?!\S| %)/.test(line.slice(at)))) continue;
      // Otherwise the pattern would match the lines that are read now.
      const lead = (words || /[|│] *$/.exec(before)?.[0] || '') + match[0];
      this.found.set(name, {
        sample: { ...place, value, line: quote(line, at), resolution: resolutionAt(line, at) },
        pattern: patternFor(lead, token),
        isFinal,
        isListed: pair !== undefined && !pair.form,
      });
    }
  }
}
