// Whether one system's scores are much wilder than the other's, and skewed. Equal means then give false verdicts, in
// favour of the side that the rare runs would have pulled back. `npm run calibrate` measures this rule.
import type { Pair } from './sign-flip.ts';
import { mean, populationSd } from './summary.ts';

export interface UnevenSpread {
  wilder: keyof Pair;
  /** Of the standard deviations. Infinite where the other has none. */
  ratio: number;
  tail: 'high' | 'low';
}

const LEAST_PAIRS = 6;
/** A false verdict comes from missing the tail, so little skew is left to see. */
const SKEW_AGAINST_VERDICT = 0.3;
const PLAIN_SKEW = 1;
/** In standard deviations of the wilder system. No tail that went unseen would close a wider gap. */
const SAFE_GAP = 3;

/** Equal spreads pass this about once in a hundred studies. It is 3 at 8 pairs, and never under 1.8. */
const leastRatio = (pairCount: number): number => Math.max(1.8, 3 ** Math.sqrt(7 / (pairCount - 1)));

export function unevenSpread(pairs: readonly Pair[], isSignificant: boolean): UnevenSpread | undefined {
  if (pairs.length < LEAST_PAIRS) return undefined;
  const [calm, wild] = (['baseline', 'idea'] as const)
    .map((side) => {
      const scores = pairs.map((pair) => pair[side]);
      return { side, scores, centre: mean(scores), sd: populationSd(scores) };
    })
    .sort((a, b) => a.sd - b.sd);
  if (!calm || !wild) return undefined;
  const ratio = wild.sd / calm.sd;
  const gap = (calm.centre - wild.centre) / wild.sd;
  const skew = mean(wild.scores.map((score) => ((score - wild.centre) / wild.sd) ** 3));
  const least = leastRatio(pairs.length);
  // A tail that points away from the other system could only widen the gap that was found.
  const isUneven = isSignificant
    ? ratio >= least && Math.sign(gap) * skew >= SKEW_AGAINST_VERDICT && Math.abs(gap) < SAFE_GAP
    : ratio >= 1.5 * least && Math.abs(skew) >= PLAIN_SKEW;
  return isUneven ? { wilder: wild.side, ratio, tail: skew > 0 ? 'high' : 'low' } : undefined;
}
