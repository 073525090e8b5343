// Decides whether training has blown up, whatever the run's exit status and its last value of the metric.
import { blame, heldUpAfter, improvedAfter, isBroken, type Sign, signOf, wasFinite } from './health/signs.ts';
import { type Health, zeroLoss } from './health/zero-loss.ts';
import type { Catalog, Listed } from './lookup/catalog.ts';
import { isLater } from './series/sample.ts';
import type { Role } from './series/words.ts';

/** Mixed precision overflows now and then, but not in so many logged steps in a row. */
const LEAST_BROKEN_GRADIENTS = 3;

/** Longer than any lapse from which it has come back before. */
const isBrokenForGood = (sign: Sign): boolean =>
  isBroken(sign) && sign.series.streak.length > 2 * sign.series.streak.longestLapse;

function brokenLoss(signs: Sign[], losses: Sign[]): string | undefined {
  const hasDied = (sign: Sign): boolean => {
    const { start, length } = sign.series.streak;
    if (!start || !isBrokenForGood(sign)) return false;
    // One that was never finite may be a term that is switched off, or a starting value.
    const isTrainedOn = sign.isWhole && !sign.isHeldOut && (length > 1 || Number.isNaN(start.value));
    const goesOn = (other: Sign): boolean =>
      (other.base ?? other.name) !== (sign.base ?? sign.name) &&
      other.series.count > 1 &&
      !isBroken(other) &&
      isLater(other.series.last, sign.series.last);
    if (!wasFinite(sign) && (!isTrainedOn || losses.some(goesOn))) return false;
    // Accuracy wanders about chance in a dead run, so it vouches only for a single bad batch.
    const isSingle = length === 1 && wasFinite(sign);
    const witnesses = signs.filter(
      ({ role, isWhole, isHeldOut }) => (isWhole && isHeldOut) || (isSingle && !role),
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
  // A finite `cost` may be a time, and so says nothing against the other terms.
  const terms = [...of('sideLoss', false), ...of('cost', false).filter(isBroken)];
  const heldOutWholes = signs.filter(({ isWhole, isHeldOut }) => isWhole && isHeldOut);
  return [of('loss', false), terms, of('loss', true), heldOutWholes].find((some) => some.length > 0) ?? [];
}

/** `scored` are the series that the study needs. */
export function healthOf(catalog: Catalog, scored: readonly Listed[]): Health {
  const { aliases = [], lastWords = [] } = catalog.printed ?? {};
  // Under another heading, such as `Skipped:`, NaN may be all that is ever printed.
  const entries: Listed[] = [
    ...catalog.entries(),
    ...aliases.filter(({ key }) => /^(?:train|val|test|\d+ rank)$/.test(key)),
  ];
  if (lastWords.length === 0 && entries.every(({ series }) => series.streak.kind === 'ordinary')) return {};
  const signs = entries.map(signOf);
  const losses = lossesAmong(signs);
  const givenUp = lastWords.find((words) => !losses.some(({ series }) => isLater(series.last, words)));
  const isScored = scored.map(signOf).some(({ role, isHeldOut }) => role === 'loss' && !isHeldOut);
  const zeros = losses.flatMap((loss) => (loss.role === 'loss' && zeroLoss(signs, loss, isScored)) || []);
  const blowUp =
    brokenLoss(signs, losses) ??
    zeros.find((zero) => zero.blowUp)?.blowUp ??
    signs.map((sign) => (sign.role === 'gradient' ? brokenGradient(signs, sign) : undefined)).find(Boolean) ??
    (givenUp && `the script gave up: ${givenUp.line}`);
  return blowUp ? { blowUp } : (zeros[0] ?? {});
}
