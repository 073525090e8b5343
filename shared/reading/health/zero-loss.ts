// Judges a loss that ends in zeros. Hugging Face's Trainer leaves NaN out of the logged mean, and so logs 0 for a dead
// run. A hinge loss, a policy loss and any rounded loss may also read 0 in a healthy one.
import type { Doubt } from '../../model/reading-notes.ts';
import { resolutionAt } from '../printed/values.ts';
import { lineOf } from '../series/quote.ts';
import type { Series } from '../series/series.ts';
import { blame, heldUpAfter, improvedAfter, isBroken, type Sign, wasFinite } from './signs.ts';

export interface Health {
  /** One phrase, with the line, if the run has blown up. */
  blowUp?: string;
  /** Where the evidence is mixed. */
  doubt?: Omit<Doubt, 'metric'>;
}

/** Within so many units of its last printed digit, a loss may be rounded to 0 next. */
const NEAR_ZERO_DIGITS = 10;
/** However few digits it has, a larger one is not. */
const NEAR_ZERO = 0.02;
/** Of its first value, below which a loss has converged. */
const CONVERGED = 0.01;
/** Fewer zeros may be a few easy batches. */
const LEAST_ZEROS = 3;

/** Whether its latest falls were too small for the next to end at 0. */
function isSteady(lead: readonly number[]): boolean {
  const [last = 0, previous, earlier = previous] = lead.toReversed();
  return !!previous && !!earlier && last / previous > 2 / 3 && previous / earlier > 1 / 2;
}

function isNearZero(series: Series, value: number): boolean {
  // Trainer rounds the loss in its files too.
  const resolution =
    series.resolutionOf(value) ??
    Math.min(...series.streak.lead.map((each) => resolutionAt(String(each), 0) ?? 1));
  return Math.abs(value) <= Math.min(NEAR_ZERO_DIGITS * resolution, NEAR_ZERO);
}

/** How the loss came to 0, from a finite value. */
function arrivalOf(series: Series, before: number): 'gradual' | 'sudden' | 'unclear' {
  const { streak, head, lows } = series;
  if (isNearZero(series, before)) return 'gradual';
  const share = Math.abs(before / (head[0]?.value ?? 0));
  const hasConverged = share <= CONVERGED;
  const isSigned = (lows.best?.value ?? 0) < 0 && (series.highs.best?.value ?? 0) > 0;
  if (isSteady(streak.lead)) return hasConverged || isSigned ? 'unclear' : 'sudden';
  if (hasConverged || isSigned || streak.hasLeftZero) return 'gradual';
  return share > 1 / 2 && streak.lead.length > 1 ? 'sudden' : 'unclear';
}

function brokenBeside(signs: Sign[], zeros: number, isGradual: boolean): Sign | undefined {
  return signs.find((sign) => {
    if (!isBroken(sign) || (sign.role !== 'gradient' && sign.role !== 'loss')) return false;
    const isLasting = sign.series.streak.length > 1;
    return isGradual ? isLasting && wasFinite(sign) : isLasting || zeros === 1 || sign.role === 'loss';
  });
}

/** `isScored` says that the study goes by a training loss, so that the zeros would win. */
export function zeroLoss(signs: Sign[], loss: Sign, isScored: boolean): Health | undefined {
  const { kind, length, before, start } = loss.series.streak;
  if (kind !== 'zero' || !start) return undefined;
  const arrival = before !== undefined && Number.isFinite(before) && arrivalOf(loss.series, before);
  const broken = brokenBeside(signs, length, arrival === 'gradual');
  if (broken)
    return { blowUp: blame(loss, `read 0 while "${broken.name}" was ${broken.series.lastNumber?.value}`) };
  if (before === undefined || arrival === 'gradual') return undefined;
  const jump = `went from ${before} to 0 and stayed there`;
  if (!arrival) return { blowUp: blame(loss, jump) };

  const scores = signs.filter(({ role, isHeldOut }) => !role || (isHeldOut && role !== 'gradient'));
  const isImproving = scores.some((score) => improvedAfter(score, start));
  const isAlive = isImproving || scores.some((score) => heldUpAfter(score, start));
  const isLasting = length >= LEAST_ZEROS;
  if (arrival === 'sudden' && isLasting && !isAlive) return { blowUp: blame(loss, jump) };
  const isMixed = arrival === 'sudden' ? isScored || (isLasting && !isImproving) : isLasting && !isAlive;
  if (!isMixed) return undefined;
  const line = lineOf(loss.base ?? loss.name, start);
  const cause = `"${loss.name}" ${jump}. The run counts as healthy, but some trainers log 0 in place of NaN.`;
  const fix = `If it has blown up, match such a line with "diverged_if". Otherwise go by a held-out score, reported as training goes on.`;
  return { doubt: { kind: 'zero_loss', cause, line, other: line, fix } };
}
