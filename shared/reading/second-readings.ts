// The ways in which a run's output can allow a second reading of a metric, and when each is no cause for doubt.
import { formatNumber } from '../util/text.ts';
import type { Catalog } from './catalog.ts';
import type { Use } from './measure.ts';
import type { Strand } from './series/rivals.ts';
import { isFromFile, isLater, isNumber, isSame, type Sample } from './series/sample.ts';
import { isHeldOut, labelKey, splitOf } from './series/words.ts';

/** It has either a `fix`, or the `names` that would settle it. */
interface Finding {
  kind: string;
  cause: string;
  read: Sample;
  other: Sample;
  fix?: string;
  names?: string[];
}

type Finder = (use: Use, catalog: Catalog) => Finding | undefined;

/** More values than this under one epoch are taken for batches, unless they are of held-out data. */
const MOST_UNLABELLED_RANKS = 4;
/** Several environments end their episodes at one step, now and then. */
const EPISODIC = /return|reward|episod|(?<![a-z])ep_|score|length/i;

const singleQuoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
const asKey = (name: string): string => (/^\w[\w/@.' -]*$/.test(name) ? name : singleQuoted(name));

const labelled = (label: string, { name }: Use['entry']): string =>
  /['’]$/.test(label) ? label + name : `${label} ${name}`;

const isExtracted = ({ entry }: Use, { printed }: Catalog): boolean =>
  printed?.signed.some(({ name, form }) => form === 'extracted' && name === (entry.base ?? entry.name)) ===
  true;

const averagesOver = ({ reduction }: Use, count: number): boolean =>
  typeof reduction === 'object' && reduction.mean_last >= count;

const batchBesideMean: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const { lows, highs, rivals, lastNumber } = entry.series;
  // The best batch is often a pass's first, whose mean is still itself.
  const read = [sample, lastNumber].find((each) => each?.context?.beside !== each?.value) ?? sample;
  const mean = read.context?.beside;
  if (mean === undefined || sample.context?.beside === undefined || isExtracted(use, catalog))
    return undefined;
  if (!isNumber(read) || isSame(read, { value: mean })) return undefined;
  // The `0.2` of `87.8 (0.2)` is a standard deviation.
  const isAmongValues = mean >= (lows.best?.value ?? 0) && mean <= (highs.best?.value ?? 0);
  const isNear = mean / read.value > 0.5 && mean / read.value < 2;
  if (!rivals?.wasBesideItself && !isAmongValues && !isNear) return undefined;
  const cause = `"${wanted}" was read as ${read.value}, which looks like one batch's value beside the mean ${mean}.`;
  const names = [labelled('mean', entry), labelled('batch', entry)];
  return { kind: 'batch_beside_mean', cause, read, other: read, names };
};

/** Lines without a heading are taken for training's. Other words must take turns, as no log's prefixes do. */
function areRivals(read: Strand, other: Strand, hasOwnSplit: boolean): boolean {
  const [splits, labels] = [[read, other].map(({ label }) => splitOf(label)), [read.label, other.label]];
  if (splits.every(Boolean)) return true;
  if (splits.some(Boolean)) return !hasOwnSplit && labels.some((label) => isHeldOut(label));
  const isPaired = read.count === other.count && read.last.step === other.last.step;
  const takeTurns = isLater(other.last, read.first) && isLater(read.last, other.first);
  if (labels.includes('')) return labels.some((label) => /^(?:EMA|SWA)$/i.test(label));
  return isPaired || (takeTurns && Math.min(read.count, other.count) > 1);
}

/** A summary repeats the mean that the last batch's line had. */
const settledValue = ({ last }: Strand): Sample<number> => ({
  ...last,
  value: last.context?.beside ?? last.value,
});

const twoHeadings: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const strands = entry.series.rivals?.headings;
  const read = strands?.get(labelKey(sample.context?.heading ?? ''));
  if (!strands || !read) return undefined;
  const isSettled = splitOf(entry.name) !== undefined || isExtracted(use, catalog);
  const other = [...strands.values()].findLast(
    (each) =>
      each !== read && areRivals(read, each, isSettled) && !isSame(settledValue(each), settledValue(read)),
  );
  if (!other) return undefined;
  const under = ({ label }: Strand): string =>
    label ? `under "${label.replace(/['’]$/, '')}"` : 'with no heading';
  const cause = `"${wanted}" is printed both ${under(read)} and ${under(other)}, and all count as one metric.`;
  const headed = [read, other].filter(({ label }) => label);
  headed.sort((a, b) => Number(isHeldOut(b.label)) - Number(isHeldOut(a.label)));
  const names = headed.map(({ label }) => labelled(label, entry));
  return { kind: 'two_headings', cause, read: sample, other: other.last, names };
};

const severalParts: Finder = (use) => {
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

const severalAtOneStep: Finder = (use) => {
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

const unreadLine: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const { last, lows, highs } = entry.series;
  if (sample.line === undefined || isExtracted(use, catalog)) return undefined;
  const known = [sample, last, lows.best, highs.best].flatMap((each) =>
    each && isNumber(each) ? [each] : [],
  );
  const isKnown = ({ value, resolution = 0 }: Sample<number>): boolean =>
    known.some((each) =>
      [1, 100, 0.01].some((by) => isSame(each, { value: value * by, resolution: resolution * by })),
    );
  // `best val loss: 1` is taken for `val loss`, though `val loss 2` is printed too.
  const isStandIn = entry.name !== wanted && catalog.printed?.others.some(({ name }) => name === wanted);
  const mention = catalog.printed?.mentionsOf(wanted).find(({ sample: each, isFinal }) => {
    const isAfter = each.origin === last.origin ? isLater(each, last) : isFinal;
    return (isAfter || isStandIn) && !isKnown(each);
  });
  if (!mention) return undefined;
  const cause = `Another line gives "${wanted}" as ${mention.sample.value}, in a form that was not read.`;
  const fix = `To read that line, set "extract: { ${asKey(wanted)}: ${singleQuoted(mention.pattern)} }".`;
  return { kind: 'unread_line', cause, read: sample, other: mention.sample, fix };
};

const twoFiles: Finder = ({ entry, sample, wanted }) => {
  if (!entry.conflict) return undefined;
  const { series, result } = entry.conflict;
  const final = result.series.lastNumber;
  // The best checkpoint's result is one of the series' own values.
  if (!final || entry.series.hasHad(final, 0)) return undefined;
  const cause = `"${wanted}" ends differently in two files.`;
  const other = sample === final ? entry.series.last : final;
  return { kind: 'two_files', cause, read: sample, other, names: [result.name, series.name] };
};

/** A file is looked at often enough to tell the values of a longer run apart. */
const LEAST_TIMED_SECONDS = 10;

export const writtenAtOnce: Finder = ({ entry: { series }, sample, wanted }) => {
  const [first] = series.head;
  if (!first || !isFromFile(first) || series.count < 3 || sample.seconds < LEAST_TIMED_SECONDS)
    return undefined;
  if (first.seconds < 0.99 * sample.seconds) return undefined;
  const cause = `All values of "${wanted}" reached their file at once, so their times are that of the writing.`;
  const fix = 'Flush the file after each value, or count in steps.';
  return { kind: 'written_at_once', cause, read: sample, other: first, fix };
};

/** The likelier harm first. */
const FINDERS: readonly Finder[] = [
  twoFiles,
  twoHeadings,
  batchBesideMean,
  severalParts,
  severalAtOneStep,
  unreadLine,
];

export function findingOf(use: Use, catalog: Catalog): Finding | undefined {
  if (use.entry.series.count < 2 && !use.entry.conflict && use.sample.line === undefined) return undefined;
  return FINDERS.map((find) => find(use, catalog)).find(Boolean);
}
