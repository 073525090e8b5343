import { RESULTS_FOLDER } from '#shared/node/folders';
import { PoolClient } from '#shared/node/pool-client';
import { InterruptedError } from '#shared/util/errors';
import { findPool } from '../pool/find-pool.ts';
import { checkOutFolder } from '../results/result-files.ts';
import { checkFinished, deliverStudy, note, type ResultOptions, showProgress } from './output.ts';
import { onEndSignal } from './signals.ts';

export async function followToReport(client: PoolClient, id: string, options: ResultOptions): Promise<void> {
  const interrupted = new AbortController();
  const stopListening = onEndSignal(() =>
    interrupted.abort(
      new InterruptedError(`The study goes on in the pool. Follow it with "pairgrid report ${id} --wait".`),
    ),
  );
  checkFinished(await showProgress(client, id, interrupted.signal).finally(stopListening));
  note('');
  await deliverStudy(client, id, options);
}

export async function report(
  id: string,
  options: ResultOptions & { url?: string; wait?: boolean },
): Promise<void> {
  const client = new PoolClient(findPool(options.url));
  checkOutFolder(options.out ?? RESULTS_FOLDER);
  if (options.wait) return followToReport(client, id, options);
  checkFinished(await client.study(id));
  await deliverStudy(client, id, options);
}
