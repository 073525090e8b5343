import { availableParallelism } from 'node:os';
import { startAgent } from '#agent/agent';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { createLog } from '#shared/node/log';
import { agentsFolder } from '../client/folders.ts';
import { findPool } from '../client/pool-client.ts';
import { onEndSignal } from './signals.ts';

export async function agent(
  url: string | undefined,
  options: { slots?: number; name?: string },
): Promise<void> {
  const { name, slots = Math.min(availableParallelism(), limits.slotsPerAgent) } = options;
  if (name === '' || (name?.length ?? 0) > limits.nameLength) {
    throw new InputError(`--name needs 1 to ${limits.nameLength} characters.`);
  }
  const log = createLog();
  const invite = findPool(url);
  const { stopped, drain, stop } = startAgent({ invite, folder: agentsFolder(invite), slots, name, log });
  let draining = false;
  onEndSignal((signal) => {
    if (signal !== 'SIGINT' || draining) return stop();
    draining = true;
    log.info('finishing the running shards; Ctrl-C again gives them back');
    drain();
  });
  await stopped;
  log.info('left the pool');
}
