import { isFromFile } from '../series/sample.ts';
import type { Finder } from './finding.ts';

export const twoFiles: Finder = ({ entry, sample, wanted }) => {
  if (!entry.conflict) return undefined;
  const { series, result } = entry.conflict;
  const final = result.series.lastNumber;
  // The best checkpoint's result is one of the series' own values.
  if (!final || entry.series.hasHad(final, 0)) return undefined;
  const cause = `"${wanted}" ends differently in two files.`;
  const other = sample === final ? entry.series.last : final;
  return { kind: 'two_files', cause, read: sample, other, names: [result.name, series.name] };
};

/** A file is looked at often enough to tell the values of a longer run apart. */
const LEAST_TIMED_SECONDS = 10;

export const writtenAtOnce: Finder = ({ entry: { series }, sample, wanted }) => {
  const [first] = series.head;
  if (!first || !isFromFile(first) || series.count < 3 || sample.seconds < LEAST_TIMED_SECONDS)
    return undefined;
  if (first.seconds < 0.99 * sample.seconds) return undefined;
  const cause = `All values of "${wanted}" reached their file at once, so their times are that of the writing.`;
  const fix = 'Flush the file after each value, or count in steps.';
  return { kind: 'written_at_once', cause, read: sample, other: first, fix };
};
