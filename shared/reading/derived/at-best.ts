// Finds the value of one series that belongs to the best value of another.
import type { Goal } from '../../model/study-keys.ts';
import { formatCount } from '../../util/text.ts';
import type { Lack, Measure, Use } from '../lookup/measure.ts';
import type { History } from '../series/history.ts';
import { atStep, lineOf } from '../series/quote.ts';
import { Records } from '../series/records.ts';
import type { Sample } from '../series/sample.ts';
import { meanName, runningMeans, windowOf } from './running-mean.ts';

/** Of the candidates, which are places in `values`, the one on the best value's line or else in the same round. */
function neighbour(values: History, judges: History, best: number, candidates: number[]): number | undefined {
  const orderOf = (index: number): number => values.orders[index] ?? 0;
  const { [best - 1]: previous = -1, [best]: own = 0, [best + 1]: next = Infinity } = judges.orders;
  const onItsLine = candidates.find((index) => orderOf(index) === own);
  if (onItsLine !== undefined) return onItsLine;
  // If they share lines elsewhere, then the best one's line simply lacks it.
  const lines = new Set(judges.orders);
  const apart = candidates.filter((index) => !lines.has(orderOf(index)));
  return orderOf(0) < (judges.orders[0] ?? 0)
    ? apart.findLast((index) => orderOf(index) > previous && orderOf(index) < own)
    : apart.find((index) => orderOf(index) > own && orderOf(index) < next);
}

function match(values: History, judges: History, last: Sample, best: Sample): number | undefined {
  const place = judges.orders.findLastIndex(
    (order, index) => order === best.order && Object.is(judges.steps[index], best.step ?? Number.NaN),
  );
  const all = [...values.values.keys()];
  const isTogether = last.origin === best.origin;
  // A line without a counter takes that of an earlier line, which is an epoch behind if its partner comes after it.
  const hasSteps = last.step !== undefined && best.step !== undefined;
  if (hasSteps && (!isTogether || last.hasOwnStep === best.hasOwnStep)) {
    const sharing = all.filter((index) => values.steps[index] === best.step);
    const isAlone = judges.steps.indexOf(best.step ?? 0) === judges.steps.lastIndexOf(best.step ?? 0);
    if (sharing.length === 1 && isAlone) return sharing[0];
    return isTogether
      ? (neighbour(values, judges, place, sharing) ?? (isAlone ? sharing.at(-1) : undefined))
      : sharing.at(-1);
  }
  if (all.length === judges.values.length) return place;
  return isTogether ? neighbour(values, judges, place, all) : undefined;
}

function bestOf(by: Use, goal: Goal): Sample {
  const { lows, highs } = by.entry.series;
  if (windowOf(by) === 1) return (goal === 'minimize' ? lows : highs).best ?? by.sample;
  const records = new Records(goal === 'minimize' ? -1 : 1, 1);
  for (const { sample, isFull } of runningMeans(by))
    if (isFull && Number.isFinite(sample.value)) records.add(sample);
  // A run too short for one full window is judged at its end.
  if (!records.best) return by.sample;
  const line = `${meanName(by)} was ${records.best.value}${atStep(records.best.step)}`;
  return { ...records.best, line, hasOwnStep: by.sample.hasOwnStep };
}

function valueAt(of: Use, place: number | undefined): number | undefined {
  if (windowOf(of) === 1) return of.entry.series.history?.values[place ?? -1];
  for (const { sample, index } of runningMeans(of)) if (index === place) return sample.value;
  return undefined;
}

export function atBest(name: string, of: Use, by: Use, goal: Goal): Omit<Measure, 'name' | 'uses'> | Lack {
  const [{ history }, judge] = [of.entry.series, by.entry.series];
  const best = bestOf(by, goal);
  const value = valueAt(of, history && judge.history && match(history, judge.history, of.sample, best));
  const line = lineOf(by.entry.name, best);
  if (value === undefined) {
    const counts = [of, by].map(({ entry }) => formatCount(entry.series.count));
    const message = `"${name}" needs "${of.wanted}" where "${by.wanted}" was best${atStep(best.step)}, and the run reported none there. It has ${counts[0]} of the one and ${counts[1]} of the other. Report both at every evaluation.\n  ${line}`;
    return { kind: 'unmatched', message };
  }
  const readFrom = `"${of.wanted}" was ${value} at the best "${by.wanted}": ${line}`;
  return {
    value: Number.isFinite(value) ? value : Number.NaN,
    readFrom,
    resolution: of.entry.series.resolutionOf(value),
  };
}
