// Our own report.json, which has every run and says what the study asked.
import type { Warning } from '#shared/wire/report';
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
  const systems = chooseSystems(report.systems, flags, { baseline: report.systems[0]?.name });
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
    study: {
      ...studyOf(report.bench_report),
      tuning: new Map(systems.map(({ name, best_cfg, sweep }) => [name, { best_cfg, sweep }])),
    },
    warnings: report.warnings.flatMap(({ code, message }) =>
      LASTING.filter((lasting) => lasting === code).map((lasting) => ({ code: lasting, message })),
    ),
  };
}
