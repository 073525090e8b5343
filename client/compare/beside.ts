// A study's runs.csv and bench_report.json leave things out, which the report.json beside them has.
import { dirname, join } from 'node:path';
import { limits } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';
import { shellLine } from '#shared/util/text';
import { listed } from './names.ts';
import { type OwnReportFile, ownReportShape } from './report-shapes.ts';
import type { Results } from './results.ts';

const reportPathOf = (path: string): string => join(dirname(path), 'report.json');

/** Undefined unless one of our reports lies there. */
export function reportBeside(path: string): OwnReportFile | undefined {
  try {
    return ownReportShape.parse(JSON.parse(readTextFile(reportPathOf(path), limits.resultsFileBytes)));
  } catch {
    return undefined;
  }
}

export function withGuardsNoted(results: Results, path: string, report: OwnReportFile | undefined): Results {
  if (!report?.guards.length) return results;
  const metrics = listed([...new Set(report.guards.map(({ metric }) => metric))]);
  const command = shellLine(['pairgrid', 'compare', reportPathOf(path)]);
  const note = `The study's guards on ${metrics} were not judged, because this file does not hold them, so "better" here does not mean that the idea worked. To judge them too, run: ${command}`;
  return { ...results, notes: [...(results.notes ?? []), note] };
}
