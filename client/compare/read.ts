// Tells what kind of file a text is, and hands it to the reader for that kind.
import { stripVTControlCharacters } from 'node:util';
import { InputError } from '#shared/util/errors';
import { readBenchReport } from './bench-report.ts';
import { reportBeside, withGuardsNoted } from './beside.ts';
import { isOwnRunsFile } from './columns.ts';
import { delimitedTable } from './delimited.ts';
import type { Flags } from './flags.ts';
import { findJson, isObject, type JsonText } from './json.ts';
import { jsonTable } from './json-table.ts';
import { layoutOf } from './layout.ts';
import { readLong } from './long.ts';
import { listed } from './names.ts';
import { readOwnReport } from './own-report.ts';
import type { Results } from './results.ts';
import { refuseHistory } from './steps.ts';
import type { Table } from './table.ts';
import { readWide } from './wide.ts';

export interface TextFile {
  path: string;
  text: string;
}

function readTable(whole: Table, flags: Flags): Results {
  if (whole.rows.length === 0)
    throw new InputError('There are no rows of results. Check that the export finished.');
  if (!isOwnRunsFile(whole)) refuseHistory(whole, flags);
  const { table, layout } = layoutOf(whole, flags);
  return layout.kind === 'long' ? readLong(table, layout, flags) : readWide(table, layout, flags);
}

function isReport(value: unknown): value is Record<string, unknown> {
  if (!isObject(value)) return false;
  const hasScores = (side: unknown): boolean => isObject(side) && ('per_seed' in side || 'full' in side);
  return (
    'bench_report' in value ||
    'bench_version' in value ||
    'system_verdict' in value ||
    hasScores(value.baseline)
  );
}

function readJson(json: JsonText, path: string, flags: Flags): Results {
  const reports = json.values.flatMap(({ line, value }) => (isReport(value) ? [{ line, value }] : []));
  if (reports.length > 1) {
    throw new InputError(
      `There are several reports, on lines ${listed(reports.map(({ line }) => line))}. Keep one.`,
    );
  }
  const report = reports[0]?.value;
  if (!report) {
    if (json.values.length > 1 || Array.isArray(json.values[0]?.value))
      return readTable(jsonTable(json), flags);
    throw new InputError(
      'This JSON is neither a list of runs nor a report with per-seed numbers, so it cannot be compared. Write an object for each run, such as {"system": "idea", "seed": 0, "loss": 0.5}.',
    );
  }
  if ((flags.systemColumn ?? flags.seedColumn ?? flags.average) !== undefined) {
    throw new InputError('A report has no columns. Leave out --system-column, --seed-column and --average.');
  }
  if ('report_version' in report && 'runs' in report) return readOwnReport(report, flags);
  const beside = 'bench_version' in report ? reportBeside(path) : undefined;
  return withGuardsNoted(readBenchReport(report.bench_report ?? report, flags, beside), path, beside);
}

export function readResults({ path, text: raw }: TextFile, flags: Flags): Results {
  const text = stripVTControlCharacters(raw);
  if (text.trim() === '') throw new InputError('The file is empty. Check that the export finished.');
  // A table's cells may hold JSON, so a file named as a table is JSON only if it starts so.
  const isTable = /\.[ct]sv$/i.test(path) && !/^\s*[[{]\s*["{]/.test(text);
  const json = isTable ? undefined : findJson(text);
  if (json && json.values.length > 0) return readJson(json, path, flags);
  if (/\.(nd)?jsonl?$/i.test(path)) {
    throw new InputError(
      'No line starts a JSON object or a list of them. JSON needs its names in double quotes.',
    );
  }
  const table = delimitedTable(text);
  return withGuardsNoted(
    readTable(table, flags),
    path,
    isOwnRunsFile(table) ? reportBeside(path) : undefined,
  );
}
