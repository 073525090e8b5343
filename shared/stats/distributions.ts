// The distribution functions that the statistics and the kit need.
import jStat from 'jstat';

export const normalCdf = (z: number): number => jStat.normal.cdf(z, 0, 1);

export const normalQuantile = (p: number): number => jStat.normal.inv(p, 0, 1);

export const tQuantile = (p: number, degrees: number): number => jStat.studentt.inv(p, degrees);

export const chiSquareQuantile = (p: number, degrees: number): number => jStat.chisquare.inv(p, degrees);
