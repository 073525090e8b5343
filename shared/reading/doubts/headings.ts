import type { Strand } from '../series/rivals.ts';
import { isLater, isSame, type Sample } from '../series/sample.ts';
import { isHeldOut, labelKey, splitOf } from '../series/words.ts';
import { type Finder, isExtracted, labelled, usesSeveral } from './finding.ts';

/** Lines without a heading are taken for training's. Other words must take turns, as no log's prefixes do. */
function areRivals(read: Strand, other: Strand, hasOwnSplit: boolean): boolean {
  const [splits, labels] = [[read, other].map(({ label }) => splitOf(label)), [read.label, other.label]];
  if (labels.some((label) => /\b(?:EMA|SWA)$/i.test(label))) return true;
  if (splits[0] !== splits[1])
    return splits.every(Boolean) || (!hasOwnSplit && labels.some((label) => isHeldOut(label)));
  const isPaired = read.count === other.count && read.last.step === other.last.step;
  const takeTurns = isLater(other.last, read.first) && isLater(read.last, other.first);
  if (labels.includes('')) return false;
  return isPaired || (takeTurns && Math.min(read.count, other.count) > 1);
}

/** A summary repeats the mean that the last batch's line had. */
const settledValue = ({ last }: Strand): Sample<number> => ({
  ...last,
  value: last.context?.beside ?? last.value,
});

export const twoHeadings: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const strands = entry.series.rivals?.headings;
  const read = strands?.get(labelKey(sample.context?.heading ?? ''));
  if (!strands || !read) return undefined;
  const isSettled = splitOf(entry.name) !== undefined || isExtracted(use, catalog);
  // The line that ends a held-out pass is the result, unless there are other held-out data.
  const { sumsUp } = sample.context ?? {};
  const isResult = isHeldOut(sumsUp) && !usesSeveral(use);
  const rivals = [...strands.values()].filter(
    ({ label }) => !isResult || (isHeldOut(label) && labelKey(label) !== labelKey(sumsUp ?? '')),
  );
  const other = rivals.findLast(
    (each) =>
      each !== read && areRivals(read, each, isSettled) && !isSame(settledValue(each), settledValue(read)),
  );
  if (!other) return undefined;
  const under = ({ label }: Strand): string =>
    label ? `under "${label.replace(/['’]$/, '')}"` : 'with no heading';
  const cause = `"${wanted}" is printed both ${under(read)} and ${under(other)}, and all count as one metric.`;
  const headed = [isResult ? { label: sumsUp ?? '' } : read, other].filter(({ label }) => label);
  headed.sort((a, b) => Number(isHeldOut(b.label)) - Number(isHeldOut(a.label)));
  const names = headed.map(({ label }) => labelled(label, entry));
  return { kind: 'two_headings', cause, read: sample, other: other.last, names };
};
