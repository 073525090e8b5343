// Our own report.json, which has every run and says what the study asked.
import { InputError } from '#shared/errors';
import type { Warning } from '#shared/report';
import { studyOf } from './bench-report.ts';
import type { Flags } from './flags.ts';
import { named } from './names.ts';
import { ownReportShape, parseShape } from './report-shapes.ts';
import type { Results } from './results.ts';
import { chooseSystems, namesOf } from './systems.ts';

/** Those that still hold, and that the runs alone would not bring back. */
const LASTING: Warning['code'][] = [
  'unequal_budgets',
  'selected_on_test',
  'unpaired_seeds',
  'skipped_rows',
  'peeking',
  'null_study',
];

export function readOwnReport(value: unknown, flags: Flags): Results {
  const report = parseShape(ownReportShape, value);
  const isWhole = flags.baseline === undefined && flags.idea === undefined;
  if (report.systems[0]?.task && !isWhole && (flags.baseline === undefined || flags.idea === undefined))
    throw new InputError(
      'The report has a baseline for each task. Give both --baseline and --idea, or neither.',
    );
  const systems = chooseSystems(report.systems, flags, { baseline: report.systems[0]?.name });
  const tasks = new Map(systems.map(({ name, task }) => [name, task]));
  const names = namesOf(systems);
  const runs = report.runs.filter((run) => names.includes(run.system));

  const measured = new Set([report.metric, ...runs.flatMap((run) => Object.keys(run.metrics))]);
  const metrics = [...measured].map((name) => ({ name }));
  const metric =
    flags.metric === undefined ? report.metric : named(metrics, flags.metric, '--metric', 'metric').name;
  return {
    systems: names,
    metric,
    goal: metric === report.metric ? report.goal : undefined,
    runs,
    taskOf: (name) => (isWhole ? tasks.get(name) : undefined),
    study: {
      ...studyOf(report.bench_report),
      tuning: new Map(systems.map(({ name, best_cfg, sweep }) => [name, { best_cfg, sweep }])),
    },
    warnings: report.warnings.flatMap(({ code, message }) =>
      LASTING.filter((lasting) => lasting === code).map((lasting) => ({ code: lasting, message })),
    ),
  };
}
