// Gathers what reading a run found besides its metrics.
import { isClocked, type Reading } from '../model/reading.ts';
import type { Doubt, ReadingNotes } from '../model/reading-notes.ts';
import { doubtOf } from './doubts/doubts.ts';
import type { Catalog } from './lookup/catalog.ts';
import type { Measure } from './lookup/measure.ts';
import { isFromFile } from './series/sample.ts';
import type { Series } from './series/series.ts';

const MOST_DOUBTS = 4;

const isReturnedOnce = ({ count, reached, last }: Series): boolean =>
  count === 1 && !reached && last.line === undefined && !isFromFile(last);

function extentOf(series: Series | undefined): ReadingNotes['extent'] {
  if (!series || isReturnedOnce(series)) return undefined;
  const { count: values, reached } = series;
  const { step, fraction } = reached ?? {};
  return { values, ...(step !== undefined && { step }), ...(fraction !== undefined && { fraction }) };
}

/** For a metric with no series of its own, such as the run's time. */
const longest = (catalog: Catalog): Series | undefined =>
  catalog
    .entries()
    .filter(({ isHidden }) => !isHidden)
    .reduce<Series | undefined>(
      (most, { series }) => (series.count > (most?.count ?? 0) ? series : most),
      undefined,
    );

export function notesOf(
  needed: ReadonlyMap<string, Measure | undefined>,
  catalog: Catalog,
  reading: Reading,
): ReadingNotes {
  const doubts: Doubt[] = [];
  const resolutions: Record<string, number> = {};
  const units: Record<string, string> = {};
  const [[metric, first] = []] = needed;
  for (const [need, measure] of needed) {
    if (!measure || Number.isNaN(measure.value)) continue;
    if (measure.resolution !== undefined) resolutions[need] = measure.resolution;
    const unit = measure.uses[0]?.sample.context?.unit;
    if (unit) units[need] = unit;
    for (const use of measure.uses) {
      if (isReturnedOnce(use.entry.series) && !reading.metricsFrom) continue;
      const doubt = doubtOf(need, use, catalog, {
        isMetric: need === metric && !use.isSource,
        isTimed: use.isSource && isClocked(reading, need),
      });
      if (doubt) doubts.push(doubt);
    }
  }
  const extent = first && extentOf(first.uses[0]?.entry.series ?? longest(catalog));
  return {
    ...(doubts.length > 0 && { doubts: doubts.slice(0, MOST_DOUBTS) }),
    ...(extent && { extent }),
    ...(Object.keys(resolutions).length > 0 && { resolutions }),
    ...(Object.keys(units).length > 0 && { units }),
  };
}
