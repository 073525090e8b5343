import { InterruptedError } from '#shared/errors';
import { defaultOutFolder, runFolder } from '../client/folders.ts';
import { checkOutFolder } from '../client/result-files.ts';
import { startLocalPool } from '../local/local-pool.ts';
import { loadStudy } from '../study-file/load.ts';
import { checkFinished, deliverReport, note, printWarnings, showProgress } from './output.ts';
import { onEndSignal } from './signals.ts';
import { describeSize, type StudyOptions } from './study-options.ts';

export async function run(
  argument: string,
  options: StudyOptions & { agents: number; slots?: number },
): Promise<void> {
  const { study, origin } = loadStudy(argument, options.set ?? []);
  checkOutFolder(options.out ?? defaultOutFolder(study.name));

  const interrupted = new AbortController();
  const again = options.fresh ? 'The same command without --fresh' : 'The same command';
  const stopListening = onEndSignal(() =>
    interrupted.abort(new InterruptedError(`Stopped. ${again} carries on from the finished shards.`)),
  );
  const pool = await startLocalPool({
    folder: runFolder(origin),
    agents: options.agents,
    slots: options.slots,
  });
  try {
    const { id, warnings } = await pool.client.submit(study, options.fresh ?? false);
    note(describeSize(study));
    printWarnings(warnings);
    checkFinished(await showProgress(pool.client, id, AbortSignal.any([interrupted.signal, pool.broken])));
    note('');
    deliverReport(await pool.client.report(id), options);
  } finally {
    await pool.stop();
    stopListening();
  }
}
