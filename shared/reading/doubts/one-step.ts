// Doubts a name that has several values at one step, as it has when each rank prints its own.
import { formatNumber } from '../../util/text.ts';
import { isFromFile, isSame } from '../series/sample.ts';
import { isHeldOut } from '../series/words.ts';
import { asKey, averagesOver, type Finder, labelled } from './finding.ts';

/** More values than this under one epoch are taken for batches, unless they are of held-out data. */
const MOST_UNLABELLED_RANKS = 4;
/** Several environments end their episodes at one step, now and then. */
const EPISODIC = /return|reward|episod|(?<![a-z])ep_|score|length/i;

export const severalParts: Finder = (use) => {
  const { entry, sample, wanted } = use;
  const parts = [...(entry.series.rivals?.parts.values() ?? [])].sort((a, b) =>
    a.label.localeCompare(b.label, 'en'),
  );
  const read = parts.find(({ label }) => label === sample.context?.part);
  // A `rank` that never is 0 or 1 is that of a matrix.
  if (!read || !parts.some(({ label }) => / [01]$/.test(label))) return undefined;
  const other = parts.find((each) => each !== read && !isSame(each.last, read.last));
  if (!other || averagesOver(use, parts.length)) return undefined;
  const cause = `"${wanted}" has a value for each of ${parts.length} parts of the run, and that of ${read.label} was read.`;
  const names = parts.slice(0, 2).map(({ label }) => labelled(label, entry));
  return { kind: 'several_at_one_step', cause, read: sample, other: other.last, names };
};

export const severalAtOneStep: Finder = (use) => {
  const { entry, wanted, reduction, isSource } = use;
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
  const average = `, or average them with "reduce: { ${asKey(wanted)}: { mean_last: ${count} } }"`;
  const pick = isFromFile(last) ? 'Log each under a name of its own' : 'Pick one line with "extract"';
  const fix = `${pick}${isSource || reduction !== 'last' ? '' : average}.`;
  return isFromFile(last) || last.line
    ? { kind: 'several_at_one_step', cause, read: last, other, fix }
    : undefined;
};
