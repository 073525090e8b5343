// What each key does to the selection, the scrolling and the trail of pages.
import { textWidth } from '../width.ts';
import type { Page } from './blocks.ts';
import type { Link, Span } from './line.ts';
import type { Place } from './place.ts';

export type Move =
  | 'up'
  | 'down'
  | 'left'
  | 'right'
  | 'next'
  | 'previous'
  | 'pageUp'
  | 'pageDown'
  | 'top'
  | 'bottom'
  | 'open'
  | 'back'
  | 'pool';

export interface Visit {
  place: Place;
  /** The first line in view. Infinity keeps to the end as the page grows. */
  top: number;
  /** By its place, so that it stays selected while the page changes around it. */
  selected?: string;
}

/** The page in view, and those that led to it. */
export interface Trail extends Visit {
  from?: Trail;
}

export interface Target {
  id: string;
  row: number;
  column: number;
  span: Span;
  link: Link;
}

export const visit = (place: Place, from?: Trail): Trail => ({
  place,
  top: place.page === 'log' ? Infinity : 0,
  from,
});

function targetsOf({ lines }: Page): Target[] {
  // One shard may be on a page twice: in tuning and in a pair, or on two agents.
  const seen = new Map<string, number>();
  return lines.flatMap((spans, row) => {
    if (!spans.some(({ link }) => link)) return [];
    let next = 0;
    return spans.flatMap((span) => {
      const column = next;
      next += textWidth(span.text);
      if (!span.link) return [];
      const place = JSON.stringify(span.link.place);
      seen.set(place, (seen.get(place) ?? 0) + 1);
      return { id: `${place} ${seen.get(place)}`, row, column, span, link: span.link };
    });
  });
}

/** What is in view. The selection always is, so that Enter never opens something unseen. */
export function viewport(
  at: Visit,
  page: Page,
  height: number,
): { top: number; lastTop: number; targets: Target[]; selected?: Target } {
  const lastTop = Math.max(0, page.lines.length - height);
  const top = Math.max(0, Math.min(at.top, lastTop));
  const targets = targetsOf(page);
  const visible = targets.filter(({ row }) => row >= top && row < top + height);
  return { top, lastTop, targets, selected: visible.find(({ id }) => id === at.selected) ?? visible[0] };
}

/** The nearest in that direction: first by row, then by column. */
function neighbour(targets: readonly Target[], from: Target, step: 1 | -1): Target | undefined {
  const distance = ({ row, column }: Target): number =>
    10_000 * Math.abs(row - from.row) + Math.abs(column - from.column);
  return targets
    .filter(({ row }) => (row - from.row) * step > 0)
    .sort((a, b) => distance(a) - distance(b))[0];
}

export function navigate(trail: Trail, move: Move, page: Page, height: number): Trail {
  const { top, lastTop, targets, selected } = viewport(trail, page, height);
  const scrollTo = (line: number, target = selected): Trail => ({
    ...trail,
    top: trail.place.page === 'log' && line >= lastTop ? Infinity : Math.max(0, Math.min(line, lastTop)),
    selected: target?.id,
  });
  const select = (target: Target | undefined): Trail =>
    target ? scrollTo(Math.min(target.row, Math.max(top, target.row - height + 1)), target) : trail;
  const vertical = (step: 1 | -1): Trail => {
    const next = selected && neighbour(targets, selected, step);
    // What lies between two links has to scroll past too.
    return next && next.row >= top - 1 && next.row <= top + height ? select(next) : scrollTo(top + step);
  };
  const index = selected ? targets.indexOf(selected) : -1;
  const beside = (step: number): Trail =>
    targets[index + step]?.row === selected?.row ? select(targets[index + step]) : trail;
  const moves: Record<Move, () => Trail> = {
    up: () => vertical(-1),
    down: () => vertical(1),
    left: () => beside(-1),
    right: () => beside(1),
    next: () => select(targets[(index + 1) % targets.length]),
    previous: () => select(targets.at(Math.max(0, index) - 1)),
    pageUp: () => scrollTo(top - Math.max(1, height - 1)),
    pageDown: () => scrollTo(top + Math.max(1, height - 1)),
    top: () => scrollTo(0, targets[0]),
    bottom: () => scrollTo(lastTop),
    open: () => (selected ? visit(selected.link.place, { ...trail, selected: selected.id }) : trail),
    back: () => trail.from ?? trail,
    pool: () => (trail.from ? visit({ page: 'pool' }) : trail),
  };
  return moves[move]();
}
