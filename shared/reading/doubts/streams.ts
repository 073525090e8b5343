// Doubts a name on stdout that hides a longer log on stderr.
import { isNumber, isSame } from '../series/sample.ts';
import { isHeldOut, splitOf } from '../series/words.ts';
import { type Finder, labelled } from './finding.ts';

export const hiddenStream: Finder = ({ entry, sample, wanted }, { printed }) => {
  const hidden = sample.origin === 'stdout' ? printed?.hiddenBy(entry)?.series : undefined;
  const other = hidden?.lastNumber;
  const { last, count, reached } = entry.series;
  if (!hidden || !other || other.context?.isRedrawn || !isNumber(last)) return undefined;
  const heading = other.context?.heading ?? '';
  const isOfTraining = count > 1 && !isHeldOut(last.context?.heading) && !splitOf(entry.name);
  if (isHeldOut(heading) && isOfTraining && !isSame(other, last)) {
    const cause = `"${wanted}" was read from stdout, which hides its values under "${heading}" on stderr.`;
    return {
      kind: 'two_streams',
      cause,
      read: sample,
      other,
      names: [labelled(heading, entry), labelled('stdout', entry)],
    };
  }
  // Epochs on stdout cannot be set against batches on stderr.
  const areAlike = hidden.reached && reached?.context?.hasFineStep === hidden.reached.context?.hasFineStep;
  const goesFurther =
    reached && areAlike
      ? (hidden.reached?.step ?? 0) > (reached.step ?? 0)
      : hidden.count > count && (!reached || count === 1);
  // A script may log its epochs on stderr and print only the result, which may be its best.
  const [first] = hidden.head;
  const results = [other, ...[hidden.lows.best, hidden.highs.best].filter((best) => best !== first)];
  const isResult = /\bfinal\b/i.test(last.line ?? '') || results.some((each) => each && isSame(each, last));
  if (!goesFurther || isResult) return undefined;
  const cause = `"${wanted}" was read from stdout, which hides values on stderr that go on further.`;
  const names = ['stderr', 'stdout'].map((stream) => labelled(stream, entry));
  return { kind: 'two_streams', cause, read: sample, other, names };
};
