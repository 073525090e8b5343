// Training curves, as their mean and range over the seeds.
import { keysOf } from '../../model/config.ts';
import { limits } from '../../model/limits.ts';
import { couldMean } from '../../model/metrics.ts';
import type { Phase } from '../../model/study.ts';
import type { CurveFigure } from '../../wire/figures.ts';

type Curve = readonly (readonly [step: number, value: number | null])[];
export type RunCurves = Record<string, Curve>;

/** Between its points by a straight line. NaN outside them, and beside a diverged one. */
function valueAt(curve: Curve, step: number): number {
  const next = curve.findIndex(([at]) => at >= step);
  const [before, after] = [curve[next - 1], curve[next]];
  if (after?.[0] === step) return after[1] ?? Number.NaN;
  if (!before || !after) return Number.NaN;
  const [from, to] = [before[1] ?? Number.NaN, after[1] ?? Number.NaN];
  return from + ((to - from) * (step - before[0])) / (after[0] - before[0]);
}

export function evenly<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  return Array.from(
    { length: most },
    (_, index) => items[Math.round((index * (items.length - 1)) / (most - 1))] as Item,
  );
}

/** Seeds need not report at the same steps, as in reinforcement learning. */
function spread(curves: readonly Curve[]): CurveFigure['systems'][number]['points'] {
  const steps = [...new Set(curves.flatMap((curve) => curve.map(([step]) => step)))].sort((a, b) => a - b);
  return evenly(steps, limits.view.curvePoints).flatMap((step) => {
    const values = curves.map((curve) => valueAt(curve, step)).filter(Number.isFinite);
    const mean = values.reduce((sum, value) => sum + value / values.length, 0);
    return values.length > 0 ? [[step, mean, Math.min(...values), Math.max(...values)]] : [];
  });
}

/** The study's own metrics come first. */
export function curveFigures(
  phase: Phase,
  systems: readonly { name: string; runs: readonly RunCurves[] }[],
  wanted: readonly string[],
): CurveFigure[] {
  const isWanted = (metric: string): number => Number(wanted.some((name) => couldMean(name, metric)));
  return keysOf(systems.flatMap(({ runs }) => runs))
    .sort((a, b) => isWanted(b) - isWanted(a))
    .slice(0, limits.view.curveMetrics)
    .map((metric) => ({
      metric,
      phase,
      systems: systems.map(({ name, runs }) => {
        const curves = runs.flatMap((run) => (Object.hasOwn(run, metric) ? [run[metric] ?? []] : []));
        return { name, seeds: curves.length, points: spread(curves) };
      }),
    }))
    .filter((figure) => figure.systems.some(({ points }) => points.length > 1));
}
