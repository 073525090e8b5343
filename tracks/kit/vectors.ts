// Arithmetic on plain arrays, for making data and measuring signatures.
import type { Vector } from './data.ts';

/** The numbers 0 to `count - 1`. */
export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** The item at `index`, which must exist. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`There is no index ${index} among ${items.length} items.`);
  return item;
}

export const sum = (values: Vector): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: Vector): number => sum(values) / values.length;

export const dot = (a: Vector, b: Vector): number =>
  a.reduce((total, value, index) => total + value * at(b, index), 0);

export const subtract = (a: Vector, b: Vector): number[] => a.map((value, index) => value - at(b, index));

export const rootMeanSquare = (values: Vector): number => Math.sqrt(dot(values, values) / values.length);

export function centred(values: Vector): number[] {
  const centre = mean(values);
  return values.map((value) => value - centre);
}

/** The slope of the least-squares line through the points (x, y). */
export function slope(x: Vector, y: Vector): number {
  const spread = centred(x);
  return dot(spread, centred(y)) / dot(spread, spread);
}
