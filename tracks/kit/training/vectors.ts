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

export function sum(values: Vector): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export const mean = (values: Vector): number => sum(values) / values.length;

export function dot(a: Vector, b: Vector): number {
  if (b.length < a.length) throw new RangeError(`There is no index ${b.length} among ${b.length} items.`);
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] ?? NaN) * (b[index] ?? NaN);
  return total;
}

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
