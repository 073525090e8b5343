// A finished study's report as text. A large one is made on another thread, so that asking for it never stalls the pool.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { CurveFigure } from '#shared/figures';
import { limits } from '#shared/limits';
import { builtFile } from '#shared/node/installation';
import type { ReportFormat } from '#shared/views';
import { reportFigures } from '../console/figures/report.ts';
import type { Ledger, StudyRecord } from '../io/ledger.ts';
import { renderReport } from '../report/formats.ts';
import { studyReport } from './report-view.ts';

export interface ReportJob {
  studyId: string;
  format: ReportFormat | 'figures';
  curves?: CurveFigure[];
}

export function makeReportText(ledger: Ledger, { studyId, format, curves }: ReportJob): string {
  const report = studyReport(ledger, studyId);
  if (format === 'json' || format === 'figures')
    return JSON.stringify(format === 'json' ? report : reportFigures(report));
  const text = renderReport(report, format, curves);
  return typeof text === 'string' ? text : [...text].join('');
}

/** One at a time, since each holds a whole study in memory. */
let queue: Promise<unknown> = Promise.resolve();

async function onThread(ledgerPath: string, job: ReportJob): Promise<string> {
  const worker = new Worker(builtFile('coordinator/api/report-thread.js'), {
    workerData: { ledgerPath, job },
    execArgv: [],
  });
  // It must not keep a coordinator that is stopping alive.
  const answer = once(worker, 'message');
  worker.unref();
  const [text] = await answer;
  return text;
}

export async function reportText(
  ledger: Ledger,
  { id, shards }: StudyRecord,
  format: ReportJob['format'],
  curves?: CurveFigure[],
): Promise<string> {
  const job = { studyId: id, format, curves };
  if (shards <= limits.smallStudyShards) return makeReportText(ledger, job);
  const text = queue.then(() => onThread(ledger.path, job));
  queue = text.then(
    () => {},
    () => {},
  );
  return text;
}
