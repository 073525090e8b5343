// The metric against the learning rate, with each system's chosen config ringed.

import { count } from '../../util/text.ts';
import type { Figures, SweepFigure } from '../../wire/figures.ts';
import { finite, fittingScale, linearScale, logScale, tickedAt } from '../figures/scale.ts';
import { scoreText, unscoredWord } from '../unscored.ts';
import { At, Cross, pathOf, Shape, Stretched, seriesClass } from './marks.tsx';
import { Panel } from './panel.tsx';
import { HEIGHT, logNote, NoPlot, Plot, rowsOf, ticksOf } from './plot.tsx';

export function SweepPanel({ sweep, figures }: { sweep: SweepFigure; figures: Figures }) {
  const all = sweep.systems.flatMap(({ marks }) => marks);
  const xs = all.map(({ x }) => x);
  const options = { mostTicks: 5, whole: sweep.axis === null };
  const across = tickedAt((sweep.scale === 'log' && xs.length > 0 ? logScale : linearScale)(xs, options), xs);
  const means = finite(all.map(({ mean }) => mean));
  const scale = fittingScale(means);
  const unscored = all.filter(({ mean }) => mean === null).map(({ not_reached }) => not_reached);
  const rows = rowsOf(
    means.length > 0 ? scale : { ...scale, ticks: [] },
    unscored.length > 0 ? unscoredWord(unscored) : undefined,
  );
  const systems = sweep.systems
    .map((each) => ({ ...each, system: figures.systems.findIndex(({ name }) => name === each.name) }))
    .filter(({ marks }) => marks.length > 0);
  const omitted = systems.reduce((sum, each) => sum + each.omitted, 0);
  const size = all.length > 60 ? 0.55 : 1;
  // Systems tend to diverge at the same rates, where one cross would hide the others.
  const aside = (order: number): number =>
    (order - (systems.length - 1) / 2) * Math.min(10, 32 / systems.length);
  const note = [
    `Mean ${figures.select_on} on the tuning seeds${logNote(scale)}.`,
    all.some(({ chosen }) => chosen) ? 'Ringed: the chosen configs.' : '',
    omitted > 0 ? `Not drawn: ${count(omitted, 'weaker config')}.` : '',
  ].join(' ');
  return (
    <Panel title="Tuning" note={note} kind="chart">
      {all.length === 0 ? (
        <NoPlot>Each config appears here with its first result.</NoPlot>
      ) : (
        <Plot
          description={`${figures.select_on} against ${sweep.axis ?? 'config'}, for each system`}
          rows={rows}
          ticks={ticksOf(across)}
          across={sweep.axis ?? 'config, by its position in the grid'}
          ends={systems.map(({ system, name, marks }) => ({
            system,
            name,
            y: rows.y(marks.findLast(({ best, mean }) => best && mean !== null)?.mean ?? null),
          }))}
        >
          {systems.map(({ system, name, marks }, order) => (
            <g key={name} class={seriesClass(system)}>
              {sweep.axis !== null && (
                <Stretched height={HEIGHT}>
                  <path
                    class={size < 1 ? 'line thin' : 'line'}
                    d={pathOf(
                      marks
                        .filter(({ best }) => best)
                        .map(({ x, mean }) => (mean === null ? null : [across.at(x), rows.y(mean)])),
                    )}
                  />
                </Stretched>
              )}
              {marks.map(({ x, mean, not_reached, label, chosen, best }) => (
                <At
                  key={label}
                  x={across.at(x)}
                  y={rows.y(mean)}
                  tip={`${name}, ${label}: ${scoreText(mean, not_reached)}${chosen ? ' (chosen)' : ''}`}
                >
                  {chosen && <circle class="ring" r="9.5" />}
                  <g class={best || chosen ? undefined : 'faint'}>
                    {mean === null ? (
                      <Cross dx={aside(order)} />
                    ) : (
                      <Shape system={system} size={chosen ? 1 : size} />
                    )}
                  </g>
                </At>
              ))}
            </g>
          ))}
        </Plot>
      )}
    </Panel>
  );
}
