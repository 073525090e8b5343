import { InterruptedError } from '#shared/errors';
import { findPool, PoolClient } from '../client/pool-client.ts';
import { checkFinished, deliverReport, note, type ResultOptions, showProgress } from './output.ts';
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
  deliverReport(await client.report(id), options);
}

export async function report(
  id: string,
  options: ResultOptions & { url?: string; wait?: boolean },
): Promise<void> {
  const client = new PoolClient(findPool(options.url));
  const status = await client.study(id);
  if (options.wait && status.state === 'running') return followToReport(client, id, options);
  checkFinished(status);
  deliverReport(await client.report(id), options);
}
