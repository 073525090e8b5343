// Finds values that only a space parts from their names, as in `val loss 2.0`.
import { isRemark } from './context.ts';
import { COUNTER, nameBefore } from './names.ts';
import { matchAt, type Pair, readValue } from './values.ts';

const GAP = /(?<=[\p{L}\d_%)\]])[ \t]{1,40}(?=[-+−]?(?:\.?\d|nan\b|inf\b)|tensor\()/giu;
/** The number after one of these is a part of the name, as in `top 5 acc 0.9`. */
const NUMBERED = /(?:^| )(?:top|rank|fold|class|task|layer|level)$/i;
const LONGEST_NUMBERED = 30;
const WHOLE_BEFORE_WORD = /\d+ \p{L}/uy;
/** A whole number before a word counts something, as in `loss 3 times`, unless that word starts the next pair. */
const COUNTS_THINGS = /\d+ (?=\p{Ll})(?![\p{L}_/ ]{1,40}[ :=] ?-?\d)/uy;

/** `signed` are the line's other pairs, in order, whose names and values are passed over. */
export function unsignedPairs(line: string, signed: readonly Pair[]): Pair[] {
  const pairs: Pair[] = [];
  let floor = 0;
  let next = 0;
  for (let gap = matchAt(GAP, line, 0); gap; gap = matchAt(GAP, line, Math.max(floor, gap.index + 1))) {
    const at = gap.index + gap[0].length;
    while ((signed[next]?.at ?? Infinity) < at) next++;
    const following = signed[next];
    if (following && following.at - at <= following.name.length) continue;
    const name = nameBefore(line, floor, gap.index);
    if (name.length < LONGEST_NUMBERED && NUMBERED.test(name) && matchAt(WHOLE_BEFORE_WORD, line, at))
      continue;
    const { value, end } = readValue(line, at);
    floor = end;
    if (!name || value === 'text' || COUNTER.test(name.slice(name.lastIndexOf(' ') + 1))) continue;
    // `New best: val loss 1.9` repeats an earlier value, and must not pass for the last.
    const looksBack = !isRemark(name) && isRemark(/^\D{0,200}/.exec(line)?.[0] ?? '');
    pairs.push({
      name: looksBack ? `best ${name}` : name,
      value: matchAt(COUNTS_THINGS, line, at) ? 'unclear' : value,
      at,
      form: 'unsigned',
    });
  }
  return pairs;
}
