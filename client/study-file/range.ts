// A grid's values written as a range: { log: [1e-4, 1e-1], n: 7 }, or the same with `linear`.
import { isMapping, type Path } from './layer.ts';

const SCALES = ['log', 'linear'] as const;
const SCALE = /^(log|linear)$/i;
const COUNT = /^(n|num|count|points|steps)$/i;
const MOST_POINTS = 1_000_000;

/** A range, or a slip for one. Any other mapping, such as { linear: [64, 64] }, is a value like any other. */
export function isRange(value: unknown): value is Record<string, unknown> {
  if (!isMapping(value)) return false;
  const [first, ...others] = Object.keys(value).sort((a, b) => Number(COUNT.test(a)) - Number(COUNT.test(b)));
  const ends = value[first ?? ''];
  const hasEnds =
    SCALE.test(first ?? '') &&
    Array.isArray(ends) &&
    ends.some((end) => /^(number|bigint)$/.test(typeof end));
  return (
    hasEnds &&
    (others.length === 0 ? first === 'log' : others.every((key) => COUNT.test(key) || SCALE.test(key)))
  );
}

/** To the fewest digits, from three, that keep them apart, so that they can be read and typed again. */
function rounded(points: readonly number[]): number[] {
  const to = (digits: number): number[] => points.map((point) => Number(point.toPrecision(digits)));
  const isFaithful = (values: number[]): boolean =>
    values.every(
      (value, index) =>
        Math.abs(value - (points[index] ?? 0)) <=
        Math.abs((points[index + 1] ?? points[index - 1] ?? 0) - (points[index] ?? 0)) / 50,
    );
  return [3, 4, 6, 9].map(to).find(isFaithful) ?? to(12);
}

/** Integers are bigints, as in a layer. They stay integers where both ends are and every point is whole. */
export function rangeValues(
  written: Record<string, unknown>,
  path: Path,
  fail: (path: Path, problem: string) => never,
): unknown[] {
  const range = Object.fromEntries(Object.entries(written).map(([key, value]) => [key.toLowerCase(), value]));
  const [scale = 'log', other] = SCALES.filter((each) => Object.hasOwn(range, each));
  if (other) fail(path, 'has both "log" and "linear". Keep one.');
  const ends = range[scale] as unknown[];
  const [from = Number.NaN, to = Number.NaN] = ends.map((end) =>
    ['number', 'bigint'].includes(typeof end) ? Number(end) : Number.NaN,
  );
  if (ends.length !== 2 || !Number.isFinite(from) || !Number.isFinite(to) || from === to)
    fail([...path, scale], 'must be two different numbers, such as [1e-4, 1e-1].');
  if (scale === 'log' && Math.min(from, to) <= 0)
    fail([...path, scale], 'must be above 0 at both ends. Or use "linear".');
  const count = typeof range.n === 'bigint' ? Number(range.n) : 0;
  if (count < 2 || count > MOST_POINTS)
    fail([...path, 'n'], `must be the number of points, from 2 to ${MOST_POINTS}, such as 7.`);

  const points = Array.from({ length: count }, (_, index) => {
    const share = index / (count - 1);
    const point = scale === 'log' ? from * (to / from) ** share : from + (to - from) * share;
    return scale === 'linear' && Math.abs(point) < 1e-12 * Math.abs(to - from) ? 0 : point;
  });
  const isWhole =
    ends.every((end) => typeof end === 'bigint') &&
    points.every((point) => Math.abs(point - Math.round(point)) < 1e-6);
  return isWhole
    ? points.map((point) => BigInt(Math.round(point)))
    : [from, ...rounded(points).slice(1, -1), to];
}
