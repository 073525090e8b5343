// How large an effect, and how many pairs, a paired test needs.
import { chiSquareQuantile, normalCdf, tQuantile } from './distributions.ts';
import { mean } from './summary.ts';

export const ALPHA = 0.05;

const QUADRATURE_POINTS = 1000;

/** The effect, in standard errors, that a paired t-test just calls significant. */
export const criticalEffect = (pairCount: number): number => tQuantile(1 - ALPHA / 2, pairCount - 1);

/** The effect, in standard errors, that a two-sided paired t-test finds with the given power. */
export function detectableEffect(pairCount: number, power: number): number {
  const degrees = pairCount - 1;
  const critical = criticalEffect(pairCount);
  // The noncentral t, as an average over equally likely values of the estimated standard error.
  const thresholds = Array.from(
    { length: QUADRATURE_POINTS },
    (_, index) =>
      critical * Math.sqrt(chiSquareQuantile((index + 0.5) / QUADRATURE_POINTS, degrees) / degrees),
  );
  const powerAt = (effect: number): number =>
    mean(thresholds.map((threshold) => normalCdf(effect - threshold) + normalCdf(-effect - threshold)));

  let low = 0;
  let high = 4 * critical;
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (powerAt(middle) < power) low = middle;
    else high = middle;
  }
  return high;
}

/** The fewest pairs at which a clean sweep is significant, when this many comparisons share alpha. */
export function fewestPairs(comparisons: number): number {
  let pairCount = 1;
  while (2 ** (1 - pairCount) * comparisons >= ALPHA) pairCount++;
  return pairCount;
}
