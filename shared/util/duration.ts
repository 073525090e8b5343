const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const PART = /(\d*\.?\d+)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z])\s*/g;

/** Reads `90`, `90s` or `1h30m` as milliseconds. NaN for anything else. */
export function parseDurationMs(written: string | number): number {
  const text = String(written)
    .trim()
    .toLowerCase()
    .replace(/^[\d.]+$/, '$&s');
  if (text === '' || text.replace(PART, '') !== '') return Number.NaN;
  return [...text.matchAll(PART)].reduce(
    (sum, [, amount, unit = '']) => sum + 1000 * Number(amount) * (UNIT_SECONDS[unit.charAt(0)] ?? 0),
    0,
  );
}
