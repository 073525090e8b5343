/** Holm's step-down adjustment, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  const ascending = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  let floor = 0;
  for (const [rank, [index, pValue]] of ascending.entries()) {
    floor = Math.max(floor, Math.min(1, pValue * (pValues.length - rank)));
    adjusted[index] = floor;
  }
  return adjusted;
}
