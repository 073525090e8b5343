import { availableParallelism } from 'node:os';
import { startAgent } from '#agent/agent';
import { threadsPerSlot } from '#agent/io/environment';
import { findPython } from '#agent/io/python';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { createLog } from '#shared/node/log';
import { agentsFolder, cacheFolder } from '../client/folders.ts';
import { findPool } from '../client/pool-client.ts';
import { onEndSignal } from './signals.ts';

export async function agent(
  url: string | undefined,
  options: { slots?: number; name?: string; python?: string },
): Promise<void> {
  const { name, slots = Math.min(availableParallelism(), limits.slotsPerAgent) } = options;
  if (name === '' || (name?.length ?? 0) > limits.nameLength) {
    throw new InputError(`--name needs 1 to ${limits.nameLength} characters.`);
  }
  const log = createLog();
  const invite = findPool(url);
  const machine = { python: await findPython(options.python), threads: threadsPerSlot(slots) };
  const folders = { folder: agentsFolder(invite), cacheFolder: cacheFolder() };
  const { stopped, drain, stop } = startAgent({ invite, ...folders, slots, machine, name, log });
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
