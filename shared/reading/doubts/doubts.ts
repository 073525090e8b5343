// Words the second readings that a run's output allows of a needed metric.
import type { Doubt } from '../../model/reading-notes.ts';
import { clip } from '../../util/text.ts';
import type { Catalog } from '../lookup/catalog.ts';
import { isLack, type Use, useOf } from '../lookup/measure.ts';
import { lineOf, quoted } from '../series/quote.ts';
import { type Count, isUnfinished } from '../series/sample.ts';
import { driftingRanks } from './drift.ts';
import { twoFiles, writtenAtOnce } from './files.ts';
import type { Finder, Finding } from './finding.ts';
import { twoHeadings } from './headings.ts';
import { batchBesideMean } from './mean.ts';
import { severalAtOneStep, severalAtTheEnd, severalParts } from './one-step.ts';
import { twoBars, unfinishedPass } from './passes.ts';
import { hiddenStream } from './streams.ts';
import { mixedUnits } from './units.ts';
import { unreadLine } from './unread-line.ts';

/** The likelier harm first. */
const FINDERS: readonly Finder[] = [
  twoFiles,
  mixedUnits,
  hiddenStream,
  twoHeadings,
  twoBars,
  unfinishedPass,
  batchBesideMean,
  severalParts,
  severalAtOneStep,
  severalAtTheEnd,
  driftingRanks,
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

function renaming(
  { names = [], advice }: Finding,
  doubted: Use,
  catalog: Catalog,
  isMetric: boolean,
): string {
  const stopOf = (name: string): Count | undefined => {
    const use = useOf(catalog, name, doubted.isSource);
    if (isLack(use)) return undefined;
    const { last } = use.entry.series;
    return isUnfinished(last) ? last.context?.batch : undefined;
  };
  const all = [...new Set(names.map((name) => settled(name, doubted, catalog, MOST_LABELS)))];
  const stop = all[0] && stopOf(all[0]);
  if (stop)
    return `Have the script print the mean when a pass ends, since its last line is at batch ${stop.done} of ${stop.total}.`;
  const whole = all.filter((name) => !stopOf(name));
  const settings = whole.map((name) => `metric: ${name}`);
  const choice = isMetric
    ? `Set ${quoted(settings, ' or ')}.`
    : `Write ${quoted(whole, ' or ')} in place of "${doubted.wanted}".`;
  return advice ? `${advice} ${choice}` : choice;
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
  const { entry } = use;
  const finding = findingOf(use, catalog) ?? (isTimed ? writtenAtOnce(use, catalog) : undefined);
  if (!finding) return undefined;
  const { kind, cause, read, other } = finding;
  const name = entry.base ?? entry.name;
  return {
    metric: need,
    kind,
    cause: clip(cause, LONGEST_SENTENCE),
    line: lineOf(name, read),
    other: lineOf(name, other),
    fix: clip(finding.fix ?? renaming(finding, use, catalog, isMetric), LONGEST_SENTENCE),
  };
}
