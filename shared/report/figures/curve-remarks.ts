import { count } from '../../util/text.ts';
import type { CurveFigure } from '../../wire/figures.ts';

/** A sentence for each way in which a line is not a plain mean. */
export const curveRemarks = ({ systems }: CurveFigure): string[] =>
  systems.flatMap(({ name, ended_early: early, diverged }) => [
    ...(early
      ? [
          `${count(early.seeds, 'run')} of ${name} ended early, from step ${early.step}, and each counts at its last value.`,
        ]
      : []),
    ...(diverged ? [`${count(diverged, 'run')} of ${name} diverged, and its mean ends there.`] : []),
  ]);
