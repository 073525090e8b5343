// Finds the value of one series that belongs to the best value of another.
import type { Goal } from '../../model/study-keys.ts';
import { formatCount } from '../../util/text.ts';
import type { Lack, Measure, Use } from '../lookup/measure.ts';
import type { History } from '../series/history.ts';
import { atStep, lineOf } from '../series/quote.ts';
import type { Sample } from '../series/sample.ts';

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

export function atBest(name: string, of: Use, by: Use, goal: Goal): Omit<Measure, 'name' | 'uses'> | Lack {
  const [{ history }, judge] = [of.entry.series, by.entry.series];
  const { best = by.sample } = goal === 'minimize' ? judge.lows : judge.highs;
  const index = history && judge.history && match(history, judge.history, of.sample, best);
  const value = history?.values[index ?? -1];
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
