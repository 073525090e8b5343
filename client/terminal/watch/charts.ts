// Bars, sparklines and plots, drawn with characters.
import { dim, type Line, line, type Style, span } from './line.ts';

export interface Scale {
  low: number;
  high: number;
  isLog: boolean;
  /** The nearest of `steps` positions, from 0. */
  at(value: number, steps: number): number;
}

/** Beyond this ratio, a linear scale would flatten all but the largest values. */
const LOG_RATIO = 30;

/** Over the finite values. */
export function scaleOf(values: readonly (number | null)[], mayBeLog = false): Scale {
  const finite = values.filter((value): value is number => Number.isFinite(value));
  const low = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  const high = finite.reduce((a, b) => Math.max(a, b), low);
  const isLog = mayBeLog && low > 0 && high / low > LOG_RATIO;
  // Halved, so that the distance between two huge values stays finite.
  const warp = isLog ? Math.log : (value: number): number => value / 2;
  const at = (value: number, steps: number): number => {
    const share = (warp(value) - warp(low)) / (warp(high) - warp(low));
    return Math.round((Number.isNaN(share) ? 0.5 : Math.min(1, Math.max(0, share))) * (steps - 1));
  };
  return { low, high, isLog, at };
}

export function bar(fraction: number, width: number, style: Style = 'cyan'): Line {
  const filled = Math.floor(width * Math.min(1, Math.max(0, fraction || 0)));
  return line(span('█'.repeat(filled), style), dim('░'.repeat(width - filled)));
}

/** Evenly spaced ones, with the first and the last. */
export const thin = <Item>(items: readonly Item[], most: number): Item[] =>
  items.length <= most
    ? [...items]
    : Array.from(
        { length: most },
        (_, index) => items[Math.round((index * (items.length - 1)) / Math.max(1, most - 1))] as Item,
      );

const LEVELS = '▁▂▃▄▅▆▇█';

export const sparkline = (
  values: readonly (number | null)[],
  width: number,
  scale = scaleOf(values, true),
): string =>
  thin(values, width)
    .map((value) => (value === null ? '✕' : LEVELS.charAt(scale.at(value, LEVELS.length))))
    .join('');

/** Marks on one axis, the later over the earlier. A rule joins the outermost of `joined`. */
export function strip(
  scale: Scale,
  width: number,
  marks: readonly { value: number; glyph: string; style?: Style }[],
  joined: readonly number[] = [],
): Line {
  const ends = joined.map((value) => scale.at(value, width));
  const cells = Array.from({ length: width }, (_, index) =>
    dim(index >= Math.min(...ends) && index <= Math.max(...ends) ? '─' : ' '),
  );
  for (const { value, glyph, style } of marks) cells[scale.at(value, width)] = span(glyph, style);
  return cells;
}

/** A braille character has 2 × 4 dots. These are their bits, by column and then from the top. */
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
];
const EMPTY_BRAILLE = 0x2800;

/** A line through the points, as rows of text from the top. */
export function plot(
  points: readonly [x: number, y: number][],
  across: Scale,
  up: Scale,
  width: number,
  height: number,
): string[] {
  const cells = new Uint8Array(width * height);
  const dots = points.map(([x, y]) => ({
    x: across.at(x, 2 * width),
    y: 4 * height - 1 - up.at(y, 4 * height),
  }));
  for (const [index, to] of dots.entries()) {
    const from = dots[index - 1] ?? to;
    const steps = Math.max(1, Math.abs(to.x - from.x), Math.abs(to.y - from.y));
    for (let step = 1; step <= steps; step++) {
      const x = Math.round(from.x + ((to.x - from.x) * step) / steps);
      const y = Math.round(from.y + ((to.y - from.y) * step) / steps);
      const cell = (y >> 2) * width + (x >> 1);
      cells[cell] = (cells[cell] ?? 0) | (DOTS[x % 2]?.[y % 4] ?? 0);
    }
  }
  return Array.from({ length: height }, (_, row) =>
    String.fromCharCode(
      ...Array.from(cells.subarray(row * width, (row + 1) * width), (bits) =>
        bits ? EMPTY_BRAILLE + bits : 32,
      ),
    ),
  );
}
