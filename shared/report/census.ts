// What is counted over all of a study's runs. It takes one walk, since a large study's are read from the ledger each time.
import type { Compute, Runs } from '../wire/report.ts';

interface Counts {
  diverged: number;
  divergedPaired: number;
  paired: number;
  /** NaN where some run's time is not known. */
  seconds: number;
  pairedSeconds: number;
}

export interface Census {
  systems: Map<string, Counts>;
  classes: Set<string>;
}

export function censusOf(runs: Runs): Census {
  const census: Census = { systems: new Map(), classes: new Set() };
  for (const { system, diverged, paired, seconds, device_class, resumed_from = [] } of runs) {
    for (const name of [device_class, ...resumed_from]) if (name) census.classes.add(name);
    const counts = census.systems.get(system) ?? {
      diverged: 0,
      divergedPaired: 0,
      paired: 0,
      seconds: 0,
      pairedSeconds: 0,
    };
    census.systems.set(system, counts);
    counts.diverged += Number(diverged);
    counts.seconds += seconds ?? Number.NaN;
    if (!paired) continue;
    counts.paired++;
    counts.divergedPaired += Number(diverged);
    counts.pairedSeconds += seconds ?? Number.NaN;
  }
  return census;
}

export const computeOf = (census: Census, names: readonly string[]): Compute[] =>
  names.flatMap((system) => {
    const { seconds = Number.NaN, pairedSeconds = 0, paired = 1 } = census.systems.get(system) ?? {};
    return Number.isFinite(seconds)
      ? [{ system, seconds, seconds_per_paired_run: pairedSeconds / paired }]
      : [];
  });
