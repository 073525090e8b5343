import { type Filed, isCopy } from '../files/copies.ts';
import { nameOfWriter } from '../files/writers.ts';
import { isFromFile } from '../series/sample.ts';
import type { Finder } from './finding.ts';

const resultBesideSeries: Finder = ({ entry, sample, wanted }) => {
  if (!entry.conflict) return undefined;
  const { series, result } = entry.conflict;
  const final = result.series.lastNumber;
  // The best checkpoint's result is one of the series' own values.
  if (!final || entry.series.hasHad(final, 0)) return undefined;
  const cause = `"${wanted}" ends differently in two files.`;
  const other = sample === final ? entry.series.last : final;
  return { kind: 'two_files', cause, read: sample, other, names: [result.name, series.name] };
};

const twoWriters: Finder = ({ entry, sample, wanted }) => {
  const { writers = [], place }: Partial<Filed> = entry;
  const rival = writers.find((series) => !isCopy(series, entry.series));
  if (!rival) return undefined;
  const cause = `${writers.length} event files in ${place} give "${wanted}" different values at the same steps, as when every rank logs there. They are numbered in the order of their processes.`;
  const names = [entry.series, rival].map((series) => writers.indexOf(series)).sort((a, b) => a - b);
  return {
    kind: 'two_writers',
    cause,
    read: sample,
    other: rival.last,
    names: names.map((index) => nameOfWriter(index, entry.name)),
  };
};

const shippedFile: Finder = ({ entry, sample, wanted, reduction, isSource }) => {
  const isResult = entry.conflict?.result.series.last === sample;
  const { leftover }: Partial<Filed> = (isResult && entry.conflict?.result) || entry;
  const usesStart =
    isSource ||
    (reduction !== 'last' && !(typeof reduction === 'object' && reduction.mean_last <= entry.series.count));
  if (!leftover || (leftover === 'begun' && !usesStart)) return undefined;
  const cause =
    leftover === 'kept'
      ? `"${wanted}" is just as in the ${sample.origin} that was shipped with the code, though other values there changed, so it may be left from an earlier run.`
      : `"${wanted}" starts just as in the ${sample.origin} that was shipped with the code, so there is no telling whether this run wrote those values or only added to them.`;
  const fix = `Delete ${sample.origin} from your code, or have the script write it under {output}.`;
  return { kind: 'shipped_file', cause, read: sample, other: sample, fix };
};

/** Two files, or two versions of one, allow two readings. */
export const twoFiles: Finder = (use, catalog) =>
  resultBesideSeries(use, catalog) ?? twoWriters(use, catalog) ?? shippedFile(use, catalog);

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
