// A report in each of its formats.

import { runsCsv } from '../report/formats/csv.ts';
import { reportJson } from '../report/formats/json.ts';
import { reportLatex } from '../report/formats/latex.ts';
import { reportMarkdown } from '../report/formats/markdown.ts';
import type { CurveFigure } from '../wire/figures.ts';
import type { AnyReport } from '../wire/report.ts';
import type { ReportFormat } from '../wire/views.ts';
import { reportHtml } from './report-html.ts';

export const REPORT_FILES: Record<ReportFormat, string> = {
  json: 'report.json',
  html: 'report.html',
  md: 'report.md',
  latex: 'report.tex',
  csv: 'runs.csv',
};

/** Only HTML shows `curves`. */
export function renderReport(
  report: AnyReport,
  format: ReportFormat,
  curves: CurveFigure[] = [],
): Iterable<string> {
  if (format === 'json') return reportJson(report);
  if (format === 'csv') return runsCsv(report.runs);
  if (format === 'md') return [reportMarkdown(report)];
  return [format === 'latex' ? reportLatex(report) : reportHtml(report, curves)];
}
