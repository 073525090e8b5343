// The distribution functions that the statistics and the kit need.
import jStat from 'jstat';

export const normalCdf = (z: number): number => jStat.normal.cdf(z, 0, 1);

export const normalQuantile = (p: number): number => jStat.normal.inv(p, 0, 1);

export const tQuantile = (p: number, degrees: number): number => jStat.studentt.inv(p, degrees);

/** Past this, Wilson and Hilferty's cube is right to six digits, and the exact inverse gets slow. */
const MANY_DEGREES = 5000;

export function chiSquareQuantile(p: number, degrees: number): number {
  if (degrees <= MANY_DEGREES) return jStat.chisquare.inv(p, degrees);
  const variance = 2 / (9 * degrees);
  return degrees * (1 - variance + normalQuantile(p) * Math.sqrt(variance)) ** 3;
}
