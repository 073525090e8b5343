// Agents that speak the real protocol over real sockets, and sleep in place of training.
import { WebSocket } from 'ws';
import { decodeFrame, encode } from '#shared/codec';
import { configValues } from '#shared/config';
import { timing } from '#shared/limits';
import { coordinatorMessageSchema, PROTOCOL_HEADER, PROTOCOL_VERSION } from '#shared/protocol';

export const DIGEST = 'd'.repeat(64);

function resultOf({ system, config, seed }) {
  const loss =
    Math.abs(Math.log10(configValues(config).lr) + 2.5) + (seed % 7) / 50 + (system === 'idea' ? 1 : 1.1);
  const curves = { loss: [0, 1, 2, 3].map((step) => [step, loss * (4 - step)]) };
  return { kind: 'result', metrics: { loss }, seconds: 1, curves, runtime: {} };
}

/** `pace.ms` is how long a shard takes, and may be changed. `pace.onResult` is called as each is sent. */
export function sleepingAgent({ host, port, token }, name, pace) {
  const headers = { authorization: `Bearer ${token}`, [PROTOCOL_HEADER]: String(PROTOCOL_VERSION) };
  const socket = new WebSocket(`ws://${host}:${port}/agent`, { headers }).on('error', () => {});
  const send = (message) => socket.send(encode(message));
  const holding = new Set();
  socket.on('open', () => {
    const offer = {
      name,
      version: 'bench',
      instance: name,
      slots: 1,
      deviceClasses: { builtin: 'sleep' },
      digests: [DIGEST],
    };
    send({ type: 'hello', secret: name.padEnd(16, '.'), offer, holding: [] });
    const beat = setInterval(() => send({ type: 'heartbeat', holding: [...holding] }), timing.heartbeatMs);
    socket.on('close', () => clearInterval(beat));
  });
  socket.on('message', (frame) => {
    for (const { type, attemptId, shard } of decodeFrame(frame, coordinatorMessageSchema)) {
      if (type === 'ack') holding.delete(attemptId);
      if (type !== 'assign') continue;
      holding.add(attemptId);
      const finish = () => {
        send({ type: 'finished', attemptId, outcome: resultOf(shard) });
        pace.onResult?.();
      };
      setTimeout(finish, pace.ms * (0.5 + Math.random())).unref();
    }
  });
  return socket;
}
