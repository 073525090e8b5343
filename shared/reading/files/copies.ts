// Decides what a name stands for when several files have it.

import type { Caveat } from '../../model/run-events.ts';
import { isSame } from '../series/sample.ts';
import type { Series } from '../series/series.ts';
import type { Entry } from '../series/table.ts';
import { byName, isEventFile, labelOf } from './places.ts';

export interface Placed {
  place: string;
  series: Series;
  /** In a folder of event files, the series of each writer. `series` is one of them. */
  writers?: Series[];
  /** How it is like the file that was shipped, so that it may not be all this run's, or not all of it. */
  leftover?: Caveat['kind'];
}

export interface Filed extends Entry, Placed {
  /** Where a result file differs from the end of the series: both, under the names that tell them apart. */
  conflict?: { series: Entry; result: Entry };
}

/** Whether `part` is all of `whole`, its start, or its end. */
export function isCopy(part: Series, whole: Series): boolean {
  const [last, wholeLast] = [part.lastNumber, whole.lastNumber];
  if (!last || !wholeLast) return false;
  const endsAlike = isSame(last, wholeLast);
  const isShorter = part.count < whole.count;
  const startsAlike = part.head.every((sample, index) => isSame(sample, whole.head[index] ?? sample));
  if (!isShorter) return endsAlike && startsAlike;
  if (last.step === undefined) return endsAlike;
  return startsAlike || (endsAlike && (part.count === 1 || last.step === wholeLast.step));
}

const isEvents = ({ series }: Placed): number => Number(isEventFile(series.last.origin));

/** The longest of each set of copies, and of equally long ones one that is not rounded to a float32. */
function originals(all: readonly Placed[]): Placed[] {
  const kept: Placed[] = [];
  const sorted = all.toSorted(
    (a, b) => b.series.count - a.series.count || isEvents(a) - isEvents(b) || byName(a.place, b.place),
  );
  for (const each of sorted) if (!kept.some(({ series }) => isCopy(each.series, series))) kept.push(each);
  return kept;
}

const isResult = ({ series }: Placed): boolean => series.count === 1 && series.last.step === undefined;

/** One entry under `name` if the files agree, or else one for each, with its folder or file before `base`. */
export function entriesOf(name: string, base: string, all: readonly Placed[]): Filed[] {
  const kept = originals(all);
  const [first, second] = kept;
  if (!first) return [];
  if (!second) return [{ ...first, name, base }];
  const places = kept.map(({ place }) => place);
  const labelled = (each: Placed): Filed => ({
    ...each,
    name: `${labelOf(each.place, places)} ${base}`,
    base,
  });
  if (kept.length > 2 || first.series.count < 2 || !isResult(second))
    return kept.map(labelled).sort((a, b) => byName(a.name, b.name));
  return [{ ...first, name, base, conflict: { series: labelled(first), result: labelled(second) } }];
}
