// The metric against the learning rate, or whichever number is swept.
import { labelOf, sweptKeys } from '../../model/config.ts';
import { limits } from '../../model/limits.ts';
import { LEARNING_RATE } from '../../model/settings.ts';
import type { Goal } from '../../model/study-keys.ts';
import type { SweepFigure, SweepMark } from '../../wire/figures.ts';
import type { ConfigValues } from '../../wire/report.ts';

export interface Scores {
  /** By position in the grid: a mean, null where a run has no score, or undefined while there is none. */
  meanOf(index: number): number | null | undefined;
  /** Whether a null mean is so though no run diverged. */
  isNotReached?(index: number): boolean;
  chosen?: number;
}

interface Grid {
  name: string;
  configs: readonly ConfigValues[];
  keys: string[];
  xs: number[];
  /** Positions in the grid, in order of x. */
  order: number[];
}

/** What depends only on the grids, worked out once for a study that is drawn many times. */
export class SweepLayout {
  readonly #axis: string | null;
  readonly #scale: SweepFigure['scale'];
  readonly #grids: Grid[];

  constructor(systems: readonly { name: string; configs: readonly ConfigValues[] }[]) {
    const swept = systems.map(({ configs }) => sweptKeys(configs));
    const numbers = [...new Set(swept.flat())].filter((key) =>
      systems.every(({ configs }) => configs.every((config) => typeof config[key] === 'number')),
    );
    const axis = numbers.find((key) => LEARNING_RATE.test(key)) ?? numbers[0] ?? null;
    this.#axis = axis;
    this.#grids = systems.map(({ name, configs }, system) => {
      const xs = configs.map((config, index) => (axis === null ? index : Number(config[axis])));
      const order = [...xs.keys()].sort((a, b) => (xs[a] ?? 0) - (xs[b] ?? 0));
      return { name, configs, keys: swept[system] ?? [], xs, order };
    });
    const ends = this.#grids.flatMap(({ xs, order }) => [xs[order[0] ?? 0] ?? 0, xs[order.at(-1) ?? 0] ?? 0]);
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    this.#scale = least > 0 && (LEARNING_RATE.test(axis ?? '') || most / least >= 30) ? 'log' : 'linear';
  }

  /** `scores` has an entry for each system. */
  figure(scores: readonly Scores[], goal: Goal): SweepFigure | null {
    if (this.#grids.length === 0) return null;
    const systems = this.#grids.map((grid, system) =>
      marksOf(grid, scores[system] ?? { meanOf: () => undefined }, goal),
    );
    return { axis: this.#axis, scale: this.#scale, systems };
  }
}

function marksOf(
  { name, configs, keys, xs, order }: Grid,
  { meanOf, isNotReached, chosen }: Scores,
  goal: Goal,
): SweepFigure['systems'][number] {
  const sign = goal === 'minimize' ? 1 : -1;
  const badness = (index: number): number => sign * (meanOf(index) ?? sign * Infinity);
  const better = (a: number, b: number): number =>
    b === chosen || (a !== chosen && badness(b) < badness(a)) ? b : a;
  const stride = Math.ceil(order.length / limits.view.sweepMarks);
  const kept: number[] = [];
  let scored = 0;
  for (let start = 0; start < order.length; start += stride) {
    const stretch = order.slice(start, start + stride).filter((index) => meanOf(index) !== undefined);
    scored += stretch.length;
    if (stretch.length > 0) kept.push(stretch.reduce(better));
  }
  const bestAt = new Map<number | undefined, number>();
  for (const index of kept) bestAt.set(xs[index], better(bestAt.get(xs[index]) ?? index, index));
  const marks = kept.map(
    (index): SweepMark => ({
      x: xs[index] ?? 0,
      mean: meanOf(index) ?? null,
      ...(meanOf(index) === null && isNotReached?.(index) && { not_reached: true }),
      label: labelOf(configs[index] ?? {}, keys),
      chosen: index === chosen,
      best: bestAt.get(xs[index]) === index,
    }),
  );
  return { name, marks, omitted: scored - kept.length };
}
