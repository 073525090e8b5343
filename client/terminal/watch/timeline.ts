// A lane of attempts for each slot.

import type { Span as Attempt, PoolView } from '#shared/wire/views';
import { textWidth } from '../width.ts';
import { moreLine } from './blocks.ts';
import { scaleOf } from './charts.ts';
import { dim, fit, type Line, line, type Span, span } from './line.ts';

const IDLE = dim('·');
const RUNNING = span('▒', 'cyan');
const FAILED = span('✕', 'red');
const STOPPED = span('░', 'yellow');
/** In turn, so that neighbours can be told apart. */
const FINISHED = [span('▆', 'blue'), span('▄', 'blue')] as const;

function glyphOf({ ending }: Attempt, index: number): Span {
  if (ending === null) return RUNNING;
  if (ending === 'result') return FINISHED[index % 2 === 0 ? 0 : 1];
  return ending === 'failure' ? FAILED : STOPPED;
}

export function timelineLines({ timeline, now_ms }: PoolView, width: number): Line[] {
  const { lanes, from_ms, omitted_lanes } = timeline;
  if (!lanes.some(({ spans }) => spans.length > 0)) return [];
  const nameWidth = Math.min(Math.floor(width / 4), Math.max(...lanes.map(({ agent }) => textWidth(agent))));
  const slotWidth = String(Math.max(...lanes.map(({ slot }) => slot))).length;
  const room = Math.max(1, width - nameWidth - slotWidth - 3);
  const time = scaleOf([from_ms, now_ms]);
  const rows = lanes.map(({ agent, slot, spans }, lane) => {
    const cells = Array.from({ length: room }, () => IDLE);
    for (const [index, attempt] of spans.entries())
      cells.fill(
        glyphOf(attempt, index),
        time.at(attempt.from_ms, room),
        time.at(attempt.to_ms ?? now_ms, room) + 1,
      );
    // A short failure would otherwise vanish under the next attempt.
    for (const { ending, to_ms } of spans)
      if (ending === 'failure') cells[time.at(to_ms ?? now_ms, room)] = FAILED;
    const name = lanes[lane - 1]?.agent === agent ? '' : agent;
    return line(' ', fit(name, nameWidth), dim(` ${String(slot).padStart(slotWidth)} `), cells);
  });
  return [
    ...rows,
    ...moreLine(omitted_lanes, 'slots'),
    line(
      ' ',
      ...FINISHED,
      dim(' finished  '),
      RUNNING,
      dim(' running  '),
      FAILED,
      dim(' failed  '),
      STOPPED,
      dim(' stopped  '),
      IDLE,
      dim(' idle'),
    ),
  ];
}
