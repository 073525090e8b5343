// Words the second readings that a run's output allows of a needed metric.
import type { Doubt } from '../model/reading-notes.ts';
import { clip } from '../util/text.ts';
import type { Catalog } from './catalog.ts';
import type { Use } from './measure.ts';
import { FINDERS, writtenAtOnce } from './second-readings.ts';
import { lineOf, quoted } from './series/quote.ts';

const LONGEST_SENTENCE = 600;

interface Purpose {
  /** The series is the study's `metric` itself. */
  isMetric: boolean;
  /** The times of its values count. */
  isTimed: boolean;
}

/** One doubt is enough for a series, since its fix may settle the others. */
export function doubtOf(
  need: string,
  use: Use,
  catalog: Catalog,
  { isMetric, isTimed }: Purpose,
): Doubt | undefined {
  const { wanted, entry } = use;
  const finding = [...FINDERS, ...(isTimed ? [writtenAtOnce] : [])]
    .map((find) => find(use, catalog))
    .find(Boolean);
  if (!finding) return undefined;
  const { kind, cause, read, other, names = [] } = finding;
  const renaming = isMetric
    ? `Set ${quoted(
        names.map((name) => `metric: ${name}`),
        ' or ',
      )}.`
    : `Write ${quoted(names, ' or ')} in place of "${wanted}".`;
  const name = entry.base ?? entry.name;
  return {
    metric: need,
    kind,
    cause: clip(cause, LONGEST_SENTENCE),
    line: lineOf(name, read),
    other: lineOf(name, other),
    fix: clip(finding.fix ?? renaming, LONGEST_SENTENCE),
  };
}
