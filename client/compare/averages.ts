// --average: the repeats of a system on one seed or data set become one run, with their mean as its score.
import { mean } from '#shared/stats/summary';
import type { Run, Seed } from '#shared/wire/report';
import { listed, listedNames } from './names.ts';
import { bareRun } from './results.ts';
import { seedOf } from './seeds.ts';
import { type Column, cellOf, type Row } from './table.ts';

/** A run, and the row that it was read from. */
export interface RowRun {
  row: Row;
  run: Run;
}

/** By system, and then by repeat. */
type Repeats = Map<string, Map<string, Run>>;

export const repeatOf = (row: Row, averaged: readonly Column[]): string =>
  averaged.map((column) => `, ${column.name} ${seedOf(cellOf(row, column)) ?? '""'}`).join('');

/** Where the systems ran the same repeats, one that any of them lacks may be a hard fold, and counts for none. */
function sharedRepeats(systems: Repeats): string[] | undefined {
  const sides = [...systems.values()];
  const shared = [...(sides[0]?.keys() ?? [])].filter((repeat) => sides.every((side) => side.has(repeat)));
  return sides.some((side) => 2 * shared.length > side.size) ? shared : undefined;
}

export function averagedRuns(
  read: readonly RowRun[],
  averaged: readonly Column[],
  metric: string,
): { runs: Run[]; notes: string[] } {
  if (averaged.length === 0) return { runs: read.map(({ run }) => run), notes: [] };
  const bySeed = new Map<Seed, Repeats>();
  for (const { row, run } of read.filter(({ run }) => run.paired)) {
    const systems: Repeats = bySeed.get(run.seed) ?? new Map();
    const repeats = systems.get(run.system) ?? new Map();
    bySeed.set(run.seed, systems.set(run.system, repeats.set(repeatOf(row, averaged), run)));
  }

  const sizes = new Set<number>();
  const unmatched: string[] = [];
  const runs = [...bySeed].flatMap(([seed, systems]) => {
    const shared = sharedRepeats(systems);
    return [...systems].map(([system, repeats]) => {
      const counted = new Set(shared ?? repeats.keys());
      const own = [...counted].flatMap((repeat) => repeats.get(repeat) ?? []);
      for (const repeat of repeats.keys())
        if (!counted.has(repeat)) unmatched.push(`${system} on ${seed}${repeat}`);
      sizes.add(own.length);
      // One diverged repeat makes the mean diverge.
      const scores = own.map((run) => (run.diverged ? null : run.metrics[metric]) ?? Number.NaN);
      return bareRun(system, seed, metric, mean(scores));
    });
  });
  const range = sizes.size > 1 ? `${Math.min(...sizes)} to ${Math.max(...sizes)}` : [...sizes].join();
  const notes = [`Each score is a mean over ${listedNames(averaged)}, of ${range} of the file's rows.`];
  if (unmatched.length > 0)
    notes.push(
      `The means leave out repeats that another system lacks: ${listed(unmatched, (each) => `(${each})`)}.`,
    );
  return { runs, notes };
}
