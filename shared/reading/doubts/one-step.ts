// Doubts a name that has several values at one step, as it has when each rank prints its own.
import { mean } from '../../stats/summary.ts';
import { formatNumber } from '../../util/text.ts';
import type { Use } from '../lookup/measure.ts';
import { areTied } from '../series/rivals.ts';
import { isFromFile, isSame, type Sample } from '../series/sample.ts';
import { isHeldOut, roleOf, splitOf } from '../series/words.ts';
import { asKey, averagesOver, type Finder, labelled } from './finding.ts';

/** More values than this under one epoch are taken for batches, unless they are of held-out data. */
const MOST_UNLABELLED_RANKS = 4;
/** Several environments end their episodes at one step, now and then. */
const EPISODIC = /return|reward|episod|(?<![a-z])ep_|score|length/i;

export const severalParts: Finder = (use) => {
  const { entry, sample, wanted } = use;
  const parts = [...(entry.series.rivals?.parts.values() ?? [])].sort((a, b) =>
    a.label.localeCompare(b.label, 'en', { numeric: true }),
  );
  const read = parts.find(({ label }) => label === sample.context?.part);
  // A `rank` that never is 0 or 1 is that of a matrix.
  if (!read || !parts.some(({ label }) => !/^rank (?![01]$)/i.test(label))) return undefined;
  const other = parts.find((each) => each !== read && !isSame(each.last, read.last));
  if (!other || averagesOver(use, parts.length)) return undefined;
  // One training may take a new seed in each epoch.
  const goesOn = (read.first.step ?? 0) > (other.last.step ?? Infinity);
  if (goesOn && /^(?:seed|run) /.test(read.label)) return undefined;
  // The mean of all may be printed just as each part's value is.
  const beforeLast = entry.series.history?.values.slice(-parts.length - 1, -1) ?? [];
  if (beforeLast.length === parts.length && read.count > other.count) {
    const { value, resolution = 0 } = read.last;
    if (Math.abs(mean(beforeLast) - value) <= resolution) return undefined;
  }
  const { whole } = entry.series.rivals ?? {};
  const cause = `"${wanted}" has a value for each of several parts of the run, and that of ${read.label} was read.`;
  const total = whole?.step === read.last.step ? whole : undefined;
  const labels = [...(total ? ['whole'] : []), ...parts.map(({ label }) => label)];
  const names = labels.slice(0, 2).map((label) => labelled(label, entry));
  const advice = total
    ? undefined
    : 'To judge them all, print their mean under a name of its own. Or else judge just one.';
  return { kind: 'several_at_one_step', cause, read: sample, other: total ?? other.last, names, advice };
};

function tieFix({ wanted, reduction, isSource, sample }: Use, count: number): string {
  const average = `, or average them with "reduce: { ${asKey(wanted)}: { mean_last: ${count} } }"`;
  const pick = isFromFile(sample) ? 'Log each under a name of its own' : 'Pick one line with "extract"';
  return `${pick}${isSource || reduction !== 'last' ? '' : average}.`;
}

/** A result that is printed only after the training, and then more than once. */
export const severalAtTheEnd: Finder = (use, catalog) => {
  const { head, count, lastNumber: last } = use.entry.series;
  const [first] = head;
  if (!first || !last?.line || count !== head.length || averagesOver(use, count)) return undefined;
  const isAlike = (each: Sample): boolean =>
    areTied(each, last) && !each.hasOwnStep && !each.context?.isRedrawn && !each.context?.isRemark;
  const other = head.find((each) => !isSame(each, last));
  if (!other || !head.every(isAlike)) return undefined;
  const followsTraining = catalog.entries().some(({ name, series }) => {
    const [start] = series.head;
    if (!roleOf(name) || start?.origin !== last.origin || series.count < 2) return false;
    return series.last.order < first.order || (start.step ?? Infinity) < (first.step ?? 0);
  });
  const isTestedTwice = count === 2 && last.order === first.order + 1 && splitOf(use.entry.name) === 'test';
  if (!followsTraining && !isTestedTwice) return undefined;
  const cause = `"${use.wanted}" has ${count} values at the end of the run, such as ${formatNumber(other.value)} and ${formatNumber(last.value)}.`;
  return { kind: 'several_at_one_step', cause, read: last, other, fix: tieFix(use, count) };
};

export const severalAtOneStep: Finder = (use) => {
  const { entry, wanted, reduction } = use;
  const { series } = entry;
  const { tie, earlier, hasRoundedSteps } = series.rivals ?? {};
  if (!tie?.other || !earlier || isSame(tie.other, tie.last) || averagesOver(use, tie.count))
    return undefined;
  const { count, last, other } = tie;
  const isHabit = earlier.fewest === count && earlier.most === count;
  const isOnce = earlier.most <= 1 && last.hasOwnStep === true;
  const ofHeldOut = isHeldOut(`${last.context?.heading ?? ''} ${entry.name}`);
  const isBatches = hasRoundedSteps || (!last.context?.hasFineStep && count > MOST_UNLABELLED_RANKS);
  if (!ofHeldOut && (isBatches || !last.hasOwnStep)) return undefined;
  if (!last.hasOwnStep && count > 2 * MOST_UNLABELLED_RANKS) return undefined;
  if (EPISODIC.test(entry.name) ? !isHabit || typeof reduction === 'object' : !isHabit && !isOnce)
    return undefined;
  // The best checkpoint, evaluated once more at the end.
  if (!isHabit && series.hasHad(last, count)) return undefined;
  const cause = `"${wanted}" has ${count} values at step ${last.step}, such as ${formatNumber(other.value)} and ${formatNumber(last.value)}.`;
  const fix = tieFix(use, count);
  return isFromFile(last) || last.line
    ? { kind: 'several_at_one_step', cause, read: last, other, fix }
    : undefined;
};
