// A report in each of its formats.
import type { CurveFigure } from '#shared/figures';
import type { AnyReport } from '#shared/report';
import type { ReportFormat } from '#shared/views';
import { runsCsv } from './csv.ts';
import { reportHtml } from './html.ts';
import { reportJson } from './json.ts';
import { reportLatex } from './latex.ts';
import { reportMarkdown } from './markdown.ts';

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
