// runs.csv: a row per run, a column per config key and per metric.

import type { Value } from '../../model/study-keys.ts';
import { pagesOf } from '../../util/pages.ts';
import type { Run, Runs } from '../../wire/report.ts';

export const RUN_COLUMNS = [
  'system',
  'seed',
  'phase',
  'paired',
  'diverged',
  'agent',
  'device_class',
  'attempts',
  'cached',
  'seconds',
  'not_reached',
] as const;

const LINES_PER_PIECE = 500;

export const CONFIG_PREFIX = 'config.';
export const METRIC_PREFIX = 'metrics.';

/** A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

/** A cell's text without the apostrophe that made it inert. */
export const originalText = (text: string): string =>
  text.startsWith("'") && FORMULA.test(text.slice(1)) ? text.slice(1) : text;

function cell(value: Value | undefined): string {
  if (value === undefined) return '';
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (/^\w+$/.test(text)) return text;
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const csvLine = (values: readonly (Value | undefined)[]): string => `${values.map(cell).join(',')}\n`;

const own = <Held>(record: Record<string, Held>, key: string): Held | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

export function* runsCsv(runs: Runs): Generator<string> {
  const [keys, metricNames] = [new Set<string>(), new Set<string>()];
  let anyNotReached = false;
  for (const { config, metrics, not_reached = false } of runs) {
    anyNotReached ||= not_reached;
    for (const key of Object.keys(config)) keys.add(key);
    for (const name of Object.keys(metrics)) metricNames.add(name);
  }
  const taken = new Set<string>(RUN_COLUMNS);
  const columns = RUN_COLUMNS.filter((column) => anyNotReached || column !== 'not_reached');
  const header = [
    ...columns,
    ...[...keys].map((key) => CONFIG_PREFIX + key),
    ...[...metricNames].map((name) => (taken.has(name) ? METRIC_PREFIX + name : name)),
  ];
  const lineOf = (run: Run): string => {
    const values: (Value | undefined)[] = columns.map(
      (column) => run[column] ?? (column === 'not_reached' ? false : undefined),
    );
    for (const key of keys) values.push(own(run.config, key));
    for (const name of metricNames)
      values.push(run.metrics[name] === null ? Number.NaN : own(run.metrics, name));
    return csvLine(values);
  };
  yield csvLine(header);
  for (const page of pagesOf(runs, LINES_PER_PIECE)) yield page.map(lineOf).join('');
}
