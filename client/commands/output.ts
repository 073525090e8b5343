// What the commands print. Answers go to stdout, and everything else to stderr.

import { describeConfig } from '#shared/model/config';
import { defaultOutFolder } from '#shared/node/folders';
import { throughOutages } from '#shared/node/outages';
import type { PoolClient } from '#shared/node/pool-client';
import { renderReport } from '#shared/node/report-formats';
import { codeOf, InputError, OperationError } from '#shared/util/errors';
import { count, oneLine } from '#shared/util/text';
import { hasEnded, type StudyStatus } from '#shared/wire/api';
import type { CurveFigure } from '#shared/wire/figures';
import type { Report, Warning } from '#shared/wire/report';
import type { ReportFormat } from '#shared/wire/views';
import { cannotWrite, writeResultFiles } from '../results/result-files.ts';
import { writeShardFiles } from '../results/shard-files.ts';
import { screenOf } from '../terminal/layout.ts';
import { ProgressDisplay } from '../terminal/progress.ts';
import { renderSummary, warningLines } from '../terminal/summary.ts';

export interface ResultOptions {
  json?: boolean;
  format?: ReportFormat | 'text';
  out?: string;
}

export function note(line: string): void {
  process.stderr.write(`${oneLine(line)}\n`);
}

export const noteOutage = (error: Error): void => note(`${error.message} Still waiting.`);

export function printWarnings(warnings: readonly Warning[]): void {
  for (const line of warningLines(screenOf(process.stderr), warnings)) process.stderr.write(`${line}\n`);
}

/** Shows a study's progress until it ends. */
export async function showProgress(
  client: PoolClient,
  id: string,
  signal?: AbortSignal,
): Promise<StudyStatus> {
  const display = new ProgressDisplay(process.stderr);
  try {
    return await client.follow(id, {
      signal,
      onStatus: (status) => display.show(status),
      onOutage(error) {
        display.clear();
        noteOutage(error);
      },
    });
  } finally {
    display.clear();
  }
}

/** Throws unless the study finished. */
export function checkFinished({ id, name, state, shards, failure }: StudyStatus): void {
  if (state === 'finished') return;
  const progress = `${shards.done} of ${count(shards.total, 'shard')}`;
  if (!hasEnded(state))
    throw new OperationError(`Study ${id} has finished ${progress}. Add --wait to follow it.`);
  if (!failure)
    throw new OperationError(
      `Study ${id} was cancelled after ${progress}. "pairgrid retry ${id}" carries on.`,
    );
  const { system, config, seed, agent, attempts, message, advice } = failure;
  throw new OperationError(
    [
      `${name} failed at shard (${system}, ${describeConfig(config) || 'no config'}, seed ${seed}), after ${count(attempts, 'attempt')}, the last on ${agent}:`,
      message.trimEnd().replace(/^/gm, '  '),
      ...(advice ? [advice] : []),
      ...(shards.done > 0 ? [`Finished shards are kept (${progress}).`] : []),
    ].join('\n'),
  );
}

/** Prints the report and writes its files. */
export function deliverReport(
  report: Report,
  { json, format = json ? 'json' : 'text', out = defaultOutFolder(report.name) }: ResultOptions,
  curves: CurveFigure[] = [],
): void {
  const text =
    format === 'text'
      ? [renderSummary(screenOf(process.stdout), report)]
      : renderReport(report, format, curves);
  for (const piece of text) process.stdout.write(piece);
  writeResultFiles(out, report, curves);
  note('');
  note(`The report is in ${out}`);
}

/** As `deliverReport`, for a pool's study, whose shards have files of their own. `wait` rides out a restart. */
export async function deliverStudy(
  client: PoolClient,
  id: string,
  options: ResultOptions & { wait?: boolean },
): Promise<void> {
  const ask = <Answer>(work: () => Promise<Answer>): Promise<Answer> =>
    options.wait ? throughOutages(work, { onOutage: noteOutage }) : work();
  const report = await ask(() => client.report(id));
  const out = options.out ?? defaultOutFolder(report.name);
  const curves = await ask(() => client.view(id)).then(
    ({ figures }) => figures.curves,
    // A coordinator from before the consoles has no such route.
    (error) => (error instanceof InputError ? [] : Promise.reject(error)),
  );
  deliverReport(report, { ...options, out }, curves);
  await ask(() => writeShardFiles(client, id, out)).catch((error) => {
    throw codeOf(error) ? new OperationError(cannotWrite(out, error)) : error;
  });
}
