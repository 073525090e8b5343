// Doubts a value from the middle of a pass over the data, and one name in the bars of two passes.
import { isLater, isNumber, isSame, isUnfinished } from '../series/sample.ts';
import { labelKey, splitOf } from '../series/words.ts';
import { type Finder, labelled, usesSeveral } from './finding.ts';

export const unfinishedPass: Finder = ({ entry, sample, wanted }, { printed }) => {
  const { heading = '', batch } = sample.context ?? {};
  if (!batch || !isNumber(sample)) return undefined;
  // A batch's own value is no result even if it is the last, but the mean beside it then is.
  if (!isUnfinished(sample) && (sample.context?.beside !== undefined || /\b(?:mean|batch) /.test(entry.name)))
    return undefined;
  const [key, base] = [labelKey(`${heading} summary`), entry.base ?? entry.name];
  const summary = printed?.aliases.find((alias) => alias.key === key && alias.base === base);
  const other = summary?.series.lastNumber;
  if (!summary || !other || isSame(other, sample)) return undefined;
  const cause = `"${wanted}" was read at batch ${batch.done} of ${batch.total}, and a later line sums up the whole pass.`;
  return { kind: 'unfinished_pass', cause, read: sample, other, names: [summary.name] };
};

/** Training, validation and test. With more lengths than that, they tell nothing apart. */
const MOST_BARS = 3;

export const twoBars: Finder = (use) => {
  const { entry, sample, wanted } = use;
  const bars = [...(entry.series.rivals?.bars.values() ?? [])];
  const read = bars.find(({ label }) => label === `bar ${sample.context?.bar?.total}`);
  if (!read || bars.length > MOST_BARS || splitOf(`${sample.context?.heading ?? ''} ${entry.name}`))
    return undefined;
  const lengthOf = ({ last }: typeof read): number => last.context?.bar?.total ?? 0;
  // The shorter bar is taken for that of held-out data, which is what a study means by the last value.
  const other = bars.find(
    (each) =>
      each !== read &&
      !isSame(each.last, read.last) &&
      (usesSeveral(use) || (lengthOf(each) < lengthOf(read) && isLater(each.last, read.first))),
  );
  if (!other) return undefined;
  const both = [read, other].sort((a, b) => lengthOf(a) - lengthOf(b));
  const cause = `"${wanted}" is printed in bars of ${both.map(lengthOf).join(' and of ')} batches, as for held-out and training data, and all count as one metric.`;
  const names = both.map(({ label }) => labelled(label, entry));
  return { kind: 'two_bars', cause, read: sample, other: other.last, names };
};
