// Training curves: each system's mean over the seeds, in a band from the least to the greatest.

import { count, oneLine } from '../../util/text.ts';
import type { CurveFigure } from '../../wire/figures.ts';
import { curveRemarks } from '../figures/curve-remarks.ts';
import { finite, fittingScale, linearScale } from '../figures/scale.ts';
import { At, Cross, pathOf, Shape, Stretched, seriesClass } from './marks.tsx';
import { Panel } from './panel.tsx';
import { HEIGHT, logNote, Plot, rowsOf, ticksOf } from './plot.tsx';

export function CurvesPanel({ figure }: { figure: CurveFigure }) {
  const { metric, phase, systems } = figure;
  const lines = systems
    .map(({ name, points, ended_early }, system) => ({
      name,
      wholeUntil: ended_early?.step ?? Infinity,
      system,
      points: points.filter((point) => point.every(Number.isFinite)),
    }))
    .filter(({ points }) => points.length > 0);
  const all = lines.flatMap(({ points }) => points);
  const steps = all.map(([step]) => step);
  const across = linearScale(steps, { mostTicks: 5, margin: 0, whole: steps.every(Number.isInteger) });
  const rows = rowsOf(fittingScale(all.flatMap(([, , low, high]) => [low, high])));
  const remarks = curveRemarks(figure);
  if (systems.some(({ ended_early }) => ended_early)) remarks.push('Dashed: some runs had ended.');
  const seeds = Math.max(0, ...systems.map((system) => system.seeds));
  const over = `${seeds} ${phase === 'tune' ? 'tuning' : 'paired'} seed${seeds === 1 ? '' : 's'}`;
  const spread = seeds > 1 ? `Mean and range over up to ${over}` : `From ${over}`;
  const note = `${systems.every((each) => each.seeds === seeds) ? spread.replace('up to ', '') : spread}${logNote(rows.scale)}.`;
  return (
    <Panel
      title={`Training: ${metric}`}
      note={phase === 'tune' ? `Each system's best config so far. ${note}` : note}
      kind="chart"
    >
      <Plot
        description={`${metric} during training, for each system`}
        rows={rows}
        ticks={ticksOf(across)}
        across="step"
        ends={lines.map(({ system, name, points }) => ({
          system,
          name,
          y: rows.y(points.at(-1)?.[1] ?? null),
        }))}
      >
        {lines.map(({ system, points, wholeUntil }, order) => {
          const whole = points.filter(([step]) => step <= wholeUntil).length;
          const edge = (column: 1 | 2 | 3) =>
            points.map((point) => [across.at(point[0]), rows.y(point[column])] as const);
          // A few marks tell the lines apart without colour. They are staggered, since lines often coincide.
          const marked = new Set(
            [0, 1, 2].map((third) =>
              Math.floor((points.length * (third + (order + 1) / (lines.length + 1))) / 3),
            ),
          );
          return (
            <g key={system} class={seriesClass(system)}>
              <Stretched height={HEIGHT}>
                <path class="band" d={`${pathOf([...edge(2), ...edge(3).reverse()])}Z`} />
                <path class="line" d={pathOf(edge(1).slice(0, whole))} />
                {whole < points.length && (
                  <path class="line carried" d={pathOf(edge(1).slice(Math.max(0, whole - 1)))} />
                )}
              </Stretched>
              {edge(1)
                .filter((_, index) => marked.has(index))
                .map(([x, y]) => (
                  <At key={x} x={x} y={y}>
                    <Shape system={system} size={0.8} />
                  </At>
                ))}
            </g>
          );
        })}
      </Plot>
      {remarks.length > 0 && <p class="note remarks">{oneLine(remarks.join(' '))}</p>}
    </Panel>
  );
}

/** One run's curve, broken where it diverged. */
export function RunCurvePanel({
  metric,
  curve,
}: {
  metric: string;
  curve: readonly [number, number | null][];
}) {
  const steps = curve.map(([step]) => step);
  const across = linearScale(steps, { mostTicks: 5, margin: 0, whole: steps.every(Number.isInteger) });
  const values = finite(curve.map(([, value]) => value));
  const scale = fittingScale(values);
  const rows = rowsOf(
    values.length > 0 ? scale : { ...scale, ticks: [] },
    values.length < curve.length ? 'diverged' : undefined,
  );
  const points = curve.map(([step, value]) => [across.at(step), rows.y(value), value !== null] as const);
  const last = points.findLast(([, , isKnown]) => isKnown);
  const broken = points.find(([, , isKnown]) => !isKnown);
  return (
    <Panel title={metric} note={`${count(curve.length, 'point')}${logNote(scale)}`} kind="chart small">
      <Plot description={`${metric} during training`} rows={rows} ticks={ticksOf(across)} across="step">
        <g class={seriesClass(1)}>
          <Stretched height={HEIGHT}>
            <path class="line" d={pathOf(points.map(([x, y, isKnown]) => (isKnown ? [x, y] : null)))} />
          </Stretched>
          {last && (
            <At x={last[0]} y={last[1]}>
              <Shape system={0} />
            </At>
          )}
          {broken && (
            <At x={broken[0]} y={broken[1]}>
              <Cross />
            </At>
          )}
        </g>
      </Plot>
    </Panel>
  );
}
