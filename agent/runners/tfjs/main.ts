// The process in which a TypeScript track trains. Its arguments are `builtin NAME DIGEST` or `track FILE DIGEST`.

import { createReadStream, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { inspect } from 'node:util';
import { InputError } from '#shared/errors';
import { encodeMetrics, type Metrics } from '#shared/metrics';
import { kitDigest } from '#shared/node/installation';
import { builtinTracks } from '#tracks/index';
import { REPLY_FD, REQUEST_FD, type Reply, type Request } from '../warm-protocol.ts';
import { loadBackend } from './backend.ts';
import { SavedState } from './saved-state.ts';

// Synchronous, because training never yields to the event loop.
function reply(message: Reply): void {
  const bytes = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(REPLY_FD, bytes, sent);
}

function checked(metrics: unknown, source: string): Record<string, number | string> {
  const isObject = typeof metrics === 'object' && metrics !== null && !Array.isArray(metrics);
  if (isObject && Object.values(metrics).every((value) => typeof value === 'number'))
    return encodeMetrics(metrics as Metrics);
  throw new TypeError(
    `${source} an object of numbers, such as { loss: 0.1 }, and not ${inspect(metrics, { depth: 0 })}.`,
  );
}

// Whatever the track throws, now or from a callback, goes back with its stack.
process.on('uncaughtException', (error) =>
  reply({ type: 'error', message: error instanceof InputError ? error.message : inspect(error) }),
);

const [kind, name = '', digest] = process.argv.slice(2);
const { tf, runtime } = await loadBackend();
const track =
  kind === 'builtin' ? builtinTracks.get(name) : await (await import('./track-file.ts')).loadTrackFile(name);
if (!track) throw new Error(`This agent has no built-in track "${name}".`);
// The agent vouched for its files when it started, but these are the ones that were loaded just now.
if (kitDigest(kind === 'builtin' ? name : undefined) !== digest) {
  throw new InputError('pairgrid was rebuilt or upgraded while this agent ran. Restart the agent.');
}
reply({ type: 'loaded' });

for await (const line of createInterface(createReadStream('', { fd: REQUEST_FD }))) {
  const shard: Request = JSON.parse(line);
  Object.assign(process.env, shard);
  const saved = new SavedState(process.env.PAIRGRID_CHECKPOINT ?? '');
  const metrics = await track.run({
    tf,
    resumable: saved.resumable,
    system: shard.PAIRGRID_SYSTEM,
    seed: Number(shard.PAIRGRID_SEED),
    config: JSON.parse(shard.PAIRGRID_CONFIG),
    progress: (point) =>
      reply({ ...point, type: 'progress', metrics: checked(point.metrics, 'progress() takes as metrics') }),
  });
  saved.close();
  reply({ type: 'result', metrics: checked(metrics, 'A track must return'), runtime });
}
