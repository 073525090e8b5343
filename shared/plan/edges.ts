// Whether a system did best at an edge of its grid. `extend_grid` and the `grid_edge` warning both go by this.
import type { Side } from '../model/study.ts';
import type { Tuning } from '../wire/report.ts';

export interface Edge {
  key: string;
  side: Side;
}

export function edgeWonAt({ best_cfg: winner, sweep }: Tuning, key: string): Side | undefined {
  const best = winner[key];
  // Zero is where a setting such as weight decay ends, so nothing lies past it.
  if (typeof best !== 'number' || best === 0) return undefined;
  const score = sweep.find(({ cfg }) => JSON.stringify(cfg) === JSON.stringify(winner))?.mean;
  const others = sweep.flatMap(({ cfg: { [key]: value }, mean }) =>
    typeof value === 'number' && value !== best ? [{ value, mean }] : [],
  );
  // A tie with another value of this very key shows no trend to follow. A tie on another key says nothing of it.
  if (others.length === 0 || others.some(({ mean }) => mean === score)) return undefined;
  if (others.every(({ value }) => value < best)) return 'high';
  return others.every(({ value }) => value > best) ? 'low' : undefined;
}
