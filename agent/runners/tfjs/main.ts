// The process in which a TypeScript track trains. Its one argument is the track's name.
import { createReadStream, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { inspect } from 'node:util';
import { encodeMetrics, type Metrics } from '#shared/metrics';
import { builtinTracks } from '#tracks/index';
import { REPLY_FD, REQUEST_FD, type Reply, type Request } from '../warm-protocol.ts';
import { loadWasm } from './wasm.ts';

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
process.on('uncaughtException', (error) => reply({ type: 'error', message: inspect(error) }));

const track = builtinTracks.get(process.argv[2] ?? '');
if (!track) throw new Error(`This agent has no built-in track "${process.argv[2]}".`);
const tf = await loadWasm();
reply({
  type: 'ready',
  runtime: { node: process.versions.node, tfjs: tf.version_core, backend: tf.getBackend() },
});

for await (const line of createInterface(createReadStream('', { fd: REQUEST_FD }))) {
  const { system, config, seed }: Request = JSON.parse(line);
  const metrics = await track.run({
    tf,
    system,
    seed,
    config: JSON.parse(config),
    progress: (point) =>
      reply({ ...point, type: 'progress', metrics: checked(point.metrics, 'progress() takes as metrics') }),
  });
  reply({ type: 'result', metrics: checked(metrics, 'A track must return') });
}
