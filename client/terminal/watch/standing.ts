// Where a study stands, in a few words and as a bar.

import { formatDuration } from '#shared/util/text';
import type { StudyState, StudyStatus } from '#shared/wire/api';
import { bar } from './charts.ts';
import { type Line, type Span, type Style, span } from './line.ts';

const STYLES: Record<StudyState, Style> = {
  running: 'cyan',
  paused: 'yellow',
  finished: 'green',
  failed: 'red',
  cancelled: 'dim',
};

export const progressBar = ({ shards, state }: StudyStatus, width: number): Line =>
  bar((shards.done + shards.partial) / shards.total, width, STYLES[state]);

export function standing({ state, phase, waiting_for, eta_seconds }: StudyStatus): Span {
  if (state !== 'running') return span(state, STYLES[state]);
  if (waiting_for) return span(`waiting for ${waiting_for}`, 'yellow');
  return span(
    `${phase === 'tune' ? 'tuning' : 'pairs'}${eta_seconds === null ? '' : `, ETA ${formatDuration(eta_seconds)}`}`,
  );
}
