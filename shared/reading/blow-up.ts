// Decides whether training has blown up, whatever the run's exit status and its last value of the metric.
import { goalOfName } from '../model/goal.ts';
import type { Catalog, Listed } from './lookup/catalog.ts';
import { lineOf } from './series/quote.ts';
import { isLater, type Sample } from './series/sample.ts';
import { isHeldOut, type Role, roleOf } from './series/words.ts';

interface Sign extends Listed {
  role: Role | undefined;
  isHeldOut: boolean;
}

/** Mixed precision overflows now and then, but not in so many logged steps in a row. */
const LEAST_BROKEN_GRADIENTS = 3;
/** Of its first value, by which a score must have moved before it counts as learning. */
const LEAST_GAIN = 0.01;

const isBroken = ({ series }: Sign): boolean => series.streak.kind === 'broken';
const wasFinite = ({ series }: Sign): boolean => series.lows.best !== undefined;
/** Longer than any lapse from which it has come back before. */
const isBrokenForGood = (sign: Sign): boolean =>
  isBroken(sign) && sign.series.streak.length > 2 * sign.series.streak.longestLapse;

/** Whether a score set a new best after the sample, which a model full of NaN does not. */
function improvedAfter({ name, series }: Sign, sample: Sample, orWith = false): boolean {
  const goal = goalOfName(name);
  const { best } = goal === 'minimize' ? series.lows : series.highs;
  const first = series.head.find(({ value }) => Number.isFinite(value))?.value;
  if (!goal || !best || first === undefined || best.value === 0 || series.streak.kind === 'broken')
    return false;
  const isBeside = orWith && best.origin === sample.origin && best.order === sample.order;
  return (isBeside || isLater(best, sample)) && Math.abs(best.value - first) > LEAST_GAIN * Math.abs(first);
}

/** Whether a score that came after the sample is still nearer to its best than to where it began. */
function heldUpAfter({ name, role, series }: Sign, sample: Sample): boolean {
  const { lastNumber: last, count } = series;
  const [first] = series.head;
  const goal = goalOfName(name);
  const { best } = goal === 'minimize' ? series.lows : series.highs;
  if (!goal || !last || !first || !best || series.streak.kind !== 'ordinary' || !isLater(last, sample))
    return false;
  if (count === 1) return role === 'loss';
  return Math.abs(last.value - best.value) < Math.abs(last.value - first.value) && best !== first;
}

function blame({ name, base, series }: Sign, what: string): string {
  const { start = series.last } = series.streak;
  return `"${name}" ${what}: ${lineOf(base ?? name, start)}`;
}

function brokenLoss(signs: Sign[], losses: Sign[]): string | undefined {
  const hasDied = (sign: Sign): boolean => {
    const { start, length } = sign.series.streak;
    if (!start || !isBrokenForGood(sign)) return false;
    // One that was never finite may be a term that is switched off, or a starting value.
    const isTrainedOn = sign.role === 'loss' && !sign.isHeldOut && (length > 1 || Number.isNaN(start.value));
    const goesOn = (other: Sign): boolean =>
      (other.base ?? other.name) !== (sign.base ?? sign.name) &&
      other.series.count > 1 &&
      !isBroken(other) &&
      isLater(other.series.last, sign.series.last);
    if (!wasFinite(sign) && (!isTrainedOn || losses.some(goesOn))) return false;
    // Accuracy wanders about chance in a dead run, so it vouches only for a single bad batch.
    const isSingle = length === 1 && wasFinite(sign);
    const witnesses = signs.filter(
      ({ role, isHeldOut }) => (role === 'loss' && isHeldOut) || (isSingle && !role),
    );
    return !witnesses.some(
      (witness) => improvedAfter(witness, start, isSingle) || (isSingle && heldUpAfter(witness, start)),
    );
  };
  const dead = losses.filter(hasDied);
  // Of several terms and no total, one may well run out of examples.
  const isEnough = dead[0]?.role === 'loss' || losses.filter(wasFinite).every(isBroken);
  return dead[0] && isEnough ? blame(dead[0], 'stopped being a number') : undefined;
}

/** Hugging Face's Trainer leaves NaN out of the logged mean, and so logs 0. */
function zeroLoss(signs: Sign[], loss: Sign): string | undefined {
  const { streak, head, count } = loss.series;
  const { kind, length, before } = streak;
  if (kind !== 'zero') return undefined;
  const first = Math.abs(head[0]?.value ?? 0);
  const fellBy = (share: number): boolean => before !== undefined && !(Math.abs(before) <= share * first);
  const hasConverged = before !== undefined && !fellBy(0.01);
  const witness = signs.find((sign) => {
    if (!isBroken(sign) || (sign.role !== 'gradient' && sign.role !== 'loss')) return false;
    const isLasting = sign.series.streak.length > 1;
    return hasConverged ? isLasting && wasFinite(sign) : isLasting || length === 1 || sign.role === 'loss';
  });
  if (witness) return blame(loss, `read 0 while "${witness.name}" was ${witness.series.lastNumber?.value}`);
  const isSudden = !Number.isFinite(before ?? 0) || (length >= 3 && count - length >= 2 && fellBy(0.5));
  return isSudden ? blame(loss, `went from ${before} to 0 and stayed there`) : undefined;
}

function brokenGradient(signs: Sign[], gradient: Sign): string | undefined {
  const { start, length } = gradient.series.streak;
  if (!start || !isBrokenForGood(gradient) || !wasFinite(gradient)) return undefined;
  const losses = lossesAmong(signs);
  const fellSilent =
    losses.length > 0 &&
    losses.every(({ series }) => isLater(gradient.series.last, series.last) && !isLater(series.last, start));
  if (length < LEAST_BROKEN_GRADIENTS - Number(fellSilent)) return undefined;
  const isLearning = signs.some((sign) => sign.role && improvedAfter(sign, start));
  return isLearning ? undefined : blame(gradient, 'stopped being a number');
}

/** The best sign of what training did: its loss, or else that loss' terms, or else a held-out one. */
function lossesAmong(signs: Sign[]): Sign[] {
  const of = (role: Role, heldOut: boolean): Sign[] =>
    signs.filter((sign) => sign.role === role && sign.isHeldOut === heldOut);
  return [of('loss', false), of('sideLoss', false), of('loss', true)].find((some) => some.length > 0) ?? [];
}

/** One phrase, with the line, if it has. */
export function blowUpOf(catalog: Catalog): string | undefined {
  const { aliases = [], lastWords = [] } = catalog.printed ?? {};
  // Under another heading, such as `Skipped:`, NaN may be all that is ever printed.
  const entries: Listed[] = [
    ...catalog.entries(),
    ...aliases.filter(({ key }) => /^(?:train|val|test|\d+ rank)$/.test(key)),
  ];
  if (lastWords.length === 0 && entries.every(({ series }) => series.streak.kind === 'ordinary'))
    return undefined;
  const signs = entries.map((entry) => ({
    ...entry,
    role: roleOf(entry.base ?? entry.name),
    isHeldOut: isHeldOut(`${entry.series.last.context?.heading ?? ''} ${entry.name}`),
  }));
  const losses = lossesAmong(signs);
  const givenUp = lastWords.find((words) => !losses.some(({ series }) => isLater(series.last, words)));
  return (
    brokenLoss(signs, losses) ??
    losses.map((loss) => (loss.role === 'loss' ? zeroLoss(signs, loss) : undefined)).find(Boolean) ??
    signs.map((sign) => (sign.role === 'gradient' ? brokenGradient(signs, sign) : undefined)).find(Boolean) ??
    (givenUp && `the script gave up: ${givenUp.line}`)
  );
}
