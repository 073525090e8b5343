// Words the second readings that a run's output allows of a needed metric.
import type { Doubt } from '../../model/reading-notes.ts';
import { clip } from '../../util/text.ts';
import type { Catalog } from '../lookup/catalog.ts';
import { isLack, type Use, useOf } from '../lookup/measure.ts';
import { lineOf, quoted } from '../series/quote.ts';
import { twoFiles, writtenAtOnce } from './files.ts';
import type { Finder } from './finding.ts';
import { twoHeadings } from './headings.ts';
import { batchBesideMean } from './mean.ts';
import { severalAtOneStep, severalParts } from './one-step.ts';
import { unreadLine } from './unread-line.ts';

/** The likelier harm first. */
const FINDERS: readonly Finder[] = [
  twoFiles,
  twoHeadings,
  batchBesideMean,
  severalParts,
  severalAtOneStep,
  unreadLine,
];

const findingOf: Finder = (use, catalog) => FINDERS.map((find) => find(use, catalog)).find(Boolean);

const LONGEST_SENTENCE = 600;

/** A heading, a mean and a rank. */
const MOST_LABELS = 3;

/** The name with any further labels that it needs, so that following a fix brings no second doubt. */
function settled(name: string, doubted: Use, catalog: Catalog, room: number): string {
  const use = useOf(catalog, name, doubted.isSource);
  const [longer] = (room > 0 && !isLack(use) && findingOf(use, catalog)?.names) || [];
  return longer === undefined ? name : settled(longer, doubted, catalog, room - 1);
}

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
  const finding = findingOf(use, catalog) ?? (isTimed ? writtenAtOnce(use, catalog) : undefined);
  if (!finding) return undefined;
  const { kind, cause, read, other } = finding;
  const names = (finding.names ?? []).map((name) => settled(name, use, catalog, MOST_LABELS));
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
