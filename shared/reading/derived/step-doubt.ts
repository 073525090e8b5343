// Doubts a claim in steps whose source has no steps that can be trusted.
import type { Doubt } from '../../model/reading-notes.ts';
import type { Use } from '../lookup/measure.ts';
import { lineOf } from '../series/quote.ts';
import { isFromFile, type Sample } from '../series/sample.ts';

/** One value may well come before the first step or after the last, and one may look back. */
const MOST_STRAYS = 1;

function faultOf({ entry: { series } }: Use, found: Sample | undefined): string | undefined {
  const { reached, pace, count, lastNumber } = series;
  if (!reached) return 'has no steps, so its values were counted in their place';
  if (pace.stepless > MOST_STRAYS && (found?.step === undefined || lastNumber?.step === undefined))
    return 'has steps for only some of its values';
  if (pace.falls > MOST_STRAYS) return 'has steps that go back again and again';
  return count > 1 + MOST_STRAYS && !pace.hasMoved ? `has all its values at step ${reached.step}` : undefined;
}

/** `found` is the value that answered the claim. */
export function stepDoubt(use: Use, found: Sample | undefined): Omit<Doubt, 'metric'> | undefined {
  const { wanted, entry, sample } = use;
  // A function's yields are its steps.
  const fault = sample.origin === '' ? undefined : faultOf(use, found);
  if (!fault) return undefined;
  const line = lineOf(entry.base ?? entry.name, found?.line ? found : sample);
  const fix = isFromFile(sample)
    ? 'Write a "step" that counts up through the run beside each value.'
    : 'Print a step that counts up through the run on each such line, as in "step 100".';
  const cause = `The claim is in steps, but "${wanted}" ${fault}.`;
  return { kind: 'no_steps', cause, line, other: line, fix };
}
