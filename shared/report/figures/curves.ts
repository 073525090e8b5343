// Training curves, as their mean and range over all the seeds. A mean of only the runs that lasted would flatter a system.
import { keysOf } from '../../model/config.ts';
import { limits } from '../../model/limits.ts';
import { couldMean } from '../../model/metrics.ts';
import type { Phase } from '../../model/study.ts';
import type { CurveFigure } from '../../wire/figures.ts';

type Curve = readonly (readonly [step: number, value: number | null])[];
export type RunCurves = Record<string, Curve>;
type Line = CurveFigure['systems'][number];

export interface DrawnRun {
  curves: RunCurves;
  diverged: boolean;
}

/** A run that ends before this share of the steps is worth a mention. */
const EARLY = 0.9;

/** Between its points by a straight line, and past them at its last value. NaN before them, and beside one that is not finite. */
function valueAt(curve: Curve, step: number): number {
  const next = curve.findIndex(([at]) => at >= step);
  if (next < 0) return curve.at(-1)?.[1] ?? Number.NaN;
  const [before, after] = [curve[next - 1], curve[next]];
  if (after?.[0] === step) return after[1] ?? Number.NaN;
  if (!before || !after) return Number.NaN;
  const [from, to] = [before[1] ?? Number.NaN, after[1] ?? Number.NaN];
  return from + ((to - from) * (step - before[0])) / (after[0] - before[0]);
}

/** Nothing follows the last sound value of a diverged run, whose loss may go on to read 0. */
function untilDiverged(curve: Curve): Curve {
  const sound = curve.slice(0, curve.findLastIndex(([, value]) => value !== 0 && Number.isFinite(value)) + 1);
  return [...sound, [sound.at(-1)?.[0] ?? 0, null]];
}

export function evenly<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  return Array.from(
    { length: most },
    (_, index) => items[Math.round((index * (items.length - 1)) / (most - 1))] as Item,
  );
}

/** Seeds need not report at the same steps, as in reinforcement learning. */
function spread(curves: readonly Curve[]): Line['points'] {
  const steps = [...new Set(curves.flatMap((curve) => curve.map(([step]) => step)))].sort((a, b) => a - b);
  return evenly(steps, limits.view.curvePoints).flatMap((step) => {
    const values = curves.map((curve) => valueAt(curve, step));
    const mean = values.reduce((sum, value) => sum + value / values.length, 0);
    return Number.isFinite(mean) ? [[step, mean, Math.min(...values), Math.max(...values)]] : [];
  });
}

function lineOf(name: string, runs: readonly DrawnRun[], metric: string): Line {
  const own = runs.flatMap(({ curves, diverged }) => {
    const curve = (Object.hasOwn(curves, metric) && curves[metric]) || [];
    return curve.length > 0 ? [{ curve: diverged ? untilDiverged(curve) : curve, diverged }] : [];
  });
  const points = spread(own.map(({ curve }) => curve));
  const [first = 0, last = 0] = [points[0]?.[0], points.at(-1)?.[0]];
  const early = own
    .flatMap(({ curve, diverged }) => (diverged ? [] : (curve.at(-1)?.[0] ?? [])))
    .filter((step) => step < first + EARLY * (last - first));
  const diverged = own.length > 0 ? runs.filter((run) => run.diverged).length : 0;
  return {
    name,
    seeds: own.length,
    ...(early.length > 0 && { ended_early: { seeds: early.length, step: Math.min(...early) } }),
    ...(diverged > 0 && { diverged }),
    points,
  };
}

/** The study's own metrics come first. */
export function curveFigures(
  phase: Phase,
  systems: readonly { name: string; runs: readonly DrawnRun[] }[],
  wanted: readonly string[],
): CurveFigure[] {
  const isWanted = (metric: string): number => Number(wanted.some((name) => couldMean(name, metric)));
  return keysOf(systems.flatMap(({ runs }) => runs.map(({ curves }) => curves)))
    .sort((a, b) => isWanted(b) - isWanted(a))
    .slice(0, limits.view.curveMetrics)
    .map((metric) => ({
      metric,
      phase,
      systems: systems.map(({ name, runs }) => lineOf(name, runs, metric)),
    }))
    .filter((figure) => figure.systems.some(({ points }) => points.length > 1));
}
