// Tasks have scales and baselines of their own, so each is drawn as a study of its own.
import type { Figures } from '#shared/figures';
import { byTask } from '#shared/tasks';

export function figuresByTask(figures: Figures): Figures[] {
  const groups = byTask(figures);
  if (groups.length === 1) return [figures];
  return groups.map((systems) => {
    const names = new Set(systems.map(({ name }) => name));
    const named = <Part extends { name: string }>(parts: Part[]): Part[] =>
      parts.filter(({ name }) => names.has(name));
    const own = <Value>(values: Value[]): Value[] =>
      values.filter((_, index) => names.has(figures.systems[index]?.name ?? ''));
    const { sweep, pairs } = figures;
    return {
      ...figures,
      systems,
      sweep: sweep && { ...sweep, systems: named(sweep.systems) },
      pairs: {
        ...pairs,
        seeds: pairs.seeds.map(({ seed, values }) => ({ seed, values: own(values) })),
        means: own(pairs.means),
      },
      curves: figures.curves.map((curve) => ({ ...curve, systems: named(curve.systems) })),
      verdicts: figures.verdicts.filter(({ idea }) => names.has(idea)),
    };
  });
}
