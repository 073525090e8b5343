// Means and spreads.

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function rootMeanSquareDeviation(values: readonly number[], divisor: number): number {
  if (values.every((value) => value === values[0])) return divisor > 0 ? 0 : Number.NaN;
  const centre = mean(values);
  // Scaled first, because the square of a nearly diverged loss overflows.
  const scale = values.reduce((largest, value) => Math.max(largest, Math.abs(value - centre)), 0);
  const squares = values.reduce((sum, value) => sum + ((value - centre) / scale) ** 2, 0);
  return scale * Math.sqrt(squares / divisor);
}

export const populationSd = (values: readonly number[]): number =>
  rootMeanSquareDeviation(values, values.length);

export const sampleSd = (values: readonly number[]): number =>
  rootMeanSquareDeviation(values, values.length - 1);

export const isConstant = (values: readonly number[]): boolean =>
  values.length > 1 && values.every((value) => Number.isFinite(value) && value === values[0]);
