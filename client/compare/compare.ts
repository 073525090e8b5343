// A file of results in, a report out.
import { parse } from 'node:path';
import { goalOfMetric } from '#shared/model/goal';
import type { Goal } from '#shared/model/study-keys';
import { assembleReport } from '#shared/report/assemble';
import { InputError } from '#shared/util/errors';
import { oneLine, shellLine } from '#shared/util/text';
import type { Report } from '#shared/wire/report';
import { fileEvidence } from './evidence.ts';
import { type Flags, flagWords, marginOf } from './flags.ts';
import { readResults, type TextFile } from './read.ts';
import { type Results, UNNAMED_METRIC } from './results.ts';

export interface Compared {
  report: Report;
  /** The flags that the user left out, as the file settled them. */
  inferred: string[];
  /** How the file was read. The report's `limitations` has them too. */
  notes: string[];
}

const LIMITATIONS =
  'The verdict covers the numbers in this file only. It cannot show that the systems were tuned equally, or on other seeds than these.';

function goalOf({ goal, metric }: Results): Goal {
  const settled = goal ?? goalOfMetric(metric ?? '');
  if (settled) return settled;
  throw new InputError(
    `Cannot tell whether a lower or a higher ${metric ?? UNNAMED_METRIC} is better. Choose with --goal, from minimize and maximize.`,
  );
}

/** Puts the file's name before a refusal, and keeps the file's own text in it to one line. */
function naming<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(oneLine(`${path}: ${error.message}`)) : error;
  }
}

export function compareText(file: TextFile, flags: Flags, version: string): Compared {
  const typedMargin = marginOf(flags);
  return naming(file.path, () => {
    const results = readResults(file, flags);
    const { systems, metric, systemColumn, seedColumn, study } = results;
    const goal = flags.goal ?? goalOf(results);
    const margin = typedMargin ?? marginOf({ margin: study?.margin });
    const [baseline, ...idea] = systems;
    const settled = {
      ...flags,
      systemColumn,
      seedColumn,
      baseline,
      idea,
      metric: flags.metric ?? metric,
      goal,
      margin: flags.margin ?? study?.margin,
    };
    const notes = (results.notes ?? []).map(oneLine);
    const name = reportName(file.path);
    const about = {
      ...study?.about,
      track: study?.about.track ?? name,
      pairgrid: version,
      howToRun: shellLine(['pairgrid', 'compare', file.path, ...flagWords(settled)]),
      files: [file.path],
      limitations: [LIMITATIONS, ...notes].join(' '),
    };
    const question = { name, metric: metric ?? UNNAMED_METRIC, goal, margin, about };
    return {
      // The evidence has only stand-ins for the study's derivations, which must not be put into words.
      report: { ...assembleReport(fileEvidence(results, question)), definitions: study?.definitions ?? {} },
      inferred: flagWords(settled, flags),
      notes,
    };
  });
}

/** Every study's files have the same names, so their folder tells them apart. */
function reportName(path: string): string {
  const { dir, name } = parse(path);
  const folder = parse(dir).base;
  return ['runs', 'report', 'bench_report'].includes(name) && /[^.]/.test(folder)
    ? `${folder}-${name}`
    : name;
}
