// Chooses the names under which a run's metrics are stored.
import { limits } from '../model/limits.ts';
import { couldMean, type Metrics } from '../model/metrics.ts';
import type { Catalog, Listed } from './lookup/catalog.ts';
import { type Measure, measureOf } from './lookup/measure.ts';
import { isCounter } from './printed/steps.ts';
import { isNumber } from './series/sample.ts';

/** Besides those that the study needs. */
const MOST_QUOTED_LINES = 20;

const lastWord = (name: string): string => name.slice(name.lastIndexOf(' ') + 1);

/** Every metric that the run reported, whether the study needs it or not. */
export function reportedMeasures(catalog: Catalog): Measure[] {
  const { primary, printed } = catalog;
  const entries = catalog.entries();
  // Stored metrics are looked up by their tails too, so a name in another form must not share one with a signed name.
  const tails = new Set(
    [...primary.values()].flatMap(({ name, isHidden }) =>
      !isHidden && name.includes(' ') ? lastWord(name) : [],
    ),
  );
  const extracted =
    printed?.signed.filter(({ form }) => form === 'extracted').map(({ series }) => series.last) ?? [];
  const isListed = (entry: Listed): boolean => {
    const { name, base = name, isHidden, series } = entry;
    if (isHidden || (name !== base && isCounter(base))) return false;
    if (primary.get(name) === entry) return true;
    const isExtracted = extracted.some(
      ({ line, value }) => line === series.last.line && value === series.last.value,
    );
    return !isExtracted && !tails.has(lastWord(name));
  };
  return entries
    .filter(isListed)
    .map((entry) => catalog.reduce(entry))
    .filter(({ sample }) => isNumber(sample))
    .map((found) => measureOf(found));
}

/** `needed` has each need's measure, or nothing where it has none. Looking a need up gives just that. */
export function listing(
  reported: readonly Measure[],
  needed: ReadonlyMap<string, Measure | undefined>,
): { metrics: Metrics; readFrom: Record<string, string> } {
  const lacking = [...needed.keys()].filter((need) => !needed.get(need));
  const kept = new Map(reported.map((measure) => [measure.name, measure]));
  // A name that the reader would not take for a need must not be taken for it later.
  for (const need of lacking) {
    const meant = [...kept.keys()].filter((name) => couldMean(need, name));
    if (meant.length === 1 || kept.has(need)) for (const name of meant) kept.delete(name);
  }
  const pinned = new Set<string>();
  for (const [need, measure] of needed) {
    if (!measure) continue;
    // It keeps its full name if looking the need up will find that and no other.
    const meant = [...kept.keys(), ...[...needed.keys()].filter((other) => other !== need)].filter(
      (name) => name !== measure.name && couldMean(need, name),
    );
    const isListed = kept.has(measure.name) && Object.is(kept.get(measure.name)?.value, measure.value);
    const name = isListed && couldMean(need, measure.name) && meant.length === 0 ? measure.name : need;
    kept.set(name, measure);
    pinned.add(name);
  }
  let room = limits.metricsPerShard - pinned.size;
  const metrics: Metrics = {};
  const readFrom: Record<string, string> = {};
  let quotes = MOST_QUOTED_LINES;
  for (const [name, measure] of kept) {
    if (!pinned.has(name) && room-- <= 0) continue;
    metrics[name] = measure.value;
    if (measure.readFrom !== undefined && (quotes-- > 0 || pinned.has(name)))
      readFrom[name] = measure.readFrom;
  }
  return { metrics, readFrom };
}
