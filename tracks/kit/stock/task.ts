// What a stock task is, and the pieces that they share.
import type { Random } from '#shared/util/random';
import type { Example, Vector } from '../training/data.ts';
import { at, mean, range, rootMeanSquare } from '../training/vectors.ts';

export type Splits = Record<'train' | 'val' | 'test', Example[]>;

export const SIZES = { train: 1024, val: 256, test: 256 };

export interface StockTask {
  /** Its targets are one-hot, and its loss is the cross-entropy. Otherwise that is the squared error. */
  classifies: boolean;
  epochs: number;
  /** With these it is for `transformer_tiny`, and without for `mlp_tiny`. */
  tokens?: number;
  generated(seed: number): Splits;
  fromFile(path: string, seed: number): Splits;
  /** A guess that needs no training, besides the mean target. */
  naive?(x: Vector): Vector;
}

export const oneHot = (index: number, length: number): number[] =>
  range(length).map((each) => Number(each === index));

/** Of 60%, 20% and 20% of the positions, in order. `gap` are left out before each cut, so that no window spans one. */
export function splitInOrder(
  path: string,
  positions: number,
  gap: number,
  random: Random,
  exampleAt: (position: number) => Example,
): Splits {
  const cuts = [0, 0.6, 0.8, 1].map((share) => Math.floor(share * positions));
  const entries = Object.entries(SIZES).map(([name, most], part) => {
    const length = at(cuts, part + 1) - at(cuts, part) - (name === 'test' ? 0 : gap);
    if (length < 4)
      throw new Error(
        `${path} is too short to be split three ways. It needs to give ${5 * (gap + 5)} examples, and gives ${Math.max(0, positions)}.`,
      );
    const drawn = new Set<number>();
    while (drawn.size < Math.min(most, length)) drawn.add(random.below(length));
    return [name, [...drawn].map((offset) => exampleAt(at(cuts, part) + offset))];
  });
  return Object.fromEntries(entries);
}

/** Gives each column mean 0 and variance 1, going by the rows that are trained on. */
export function standardised(
  rows: readonly Vector[],
  known: readonly Vector[] = rows.slice(0, 0.6 * rows.length),
): number[][] {
  const columns = at(rows, 0).map((_, column) => {
    const values = known.map((row) => at(row, column));
    const centre = mean(values);
    return { centre, spread: rootMeanSquare(values.map((value) => value - centre)) || 1 };
  });
  return rows.map((row) => columns.map(({ centre, spread }, column) => (at(row, column) - centre) / spread));
}
