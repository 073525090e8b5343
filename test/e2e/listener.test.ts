// The coordinator's listener, over real sockets.

import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect as connectTcp } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import pino from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startCoordinator } from '#coordinator/coordinator';
import { migrations } from '#coordinator/ledger/schema';
import { limits, MiB } from '#shared/model/limits';
import { Database } from '#shared/node/database';
import { requestJson } from '#shared/node/request';
import { randomStream } from '#shared/util/random';
import { decodeFrame, encode } from '#shared/wire/codec';
import { coordinatorMessageSchema, OLDEST_PROTOCOL_VERSION, PROTOCOL_VERSION } from '#shared/wire/protocol';
import { DIGEST, makeStudy } from '../support/studies.ts';

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'pairgrid-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function start(options = {}) {
  const listen = { host: '127.0.0.1', port: 0 };
  const coordinator = await startCoordinator({
    folder: newFolder(),
    listen,
    log: pino({ level: 'silent' }),
    ...options,
  });
  onTestFinished(coordinator.stop);
  return coordinator.owner;
}

const connect = ({ port, token }, version = PROTOCOL_VERSION) =>
  new WebSocket(`ws://127.0.0.1:${port}/agent`, {
    headers: { authorization: `Bearer ${token}`, 'pairgrid-protocol': String(version) },
  }).on('error', () => {});

const offer = {
  name: 'a',
  version: '1',
  instance: 'first',
  slots: 1,
  deviceClasses: { builtin: 'cpu' },
  digests: [DIGEST],
};

async function ask(socket, message) {
  socket.send(encode(message));
  const [frame] = await once(socket, 'message');
  return decodeFrame(frame, coordinatorMessageSchema).map(({ type }) => type);
}

async function joined(owner, letter) {
  const socket = connect(owner);
  await once(socket, 'open');
  await ask(socket, { type: 'hello', secret: letter.repeat(16), offer, holding: [] });
  return socket;
}

async function refusal(socket) {
  const [, response] = await once(socket, 'unexpected-response');
  return [response.statusCode, JSON.parse(await text(response)).error];
}

it('needs a token even on loopback', async () => {
  const owner = await start();
  expect((await fetch(`http://127.0.0.1:${owner.port}/api/v1/status`)).status).toBe(401);
  expect(await refusal(connect({ ...owner, token: '' }))).toEqual([
    401,
    expect.stringContaining('pairgrid invite'),
  ]);
});

it('says which side to upgrade', async () => {
  const owner = await start();
  expect(await refusal(connect(owner, PROTOCOL_VERSION + 1))).toEqual([
    426,
    expect.stringContaining('on the coordinator'),
  ]);
  expect(await refusal(connect(owner, OLDEST_PROTOCOL_VERSION - 1))).toEqual([
    426,
    expect.stringContaining('on this agent'),
  ]);
});

it('serves an agent of protocol 1, whose hello has no GPUs or condition', async () => {
  const owner = await start();
  const socket = connect(owner, 1);
  await once(socket, 'open');
  await ask(socket, { type: 'hello', secret: 'a'.repeat(16), offer, holding: [] });
  const assigned = once(socket, 'message');
  await requestJson(owner, 'POST', '/studies', { study: makeStudy() });
  expect(decodeFrame((await assigned)[0], coordinatorMessageSchema)).toMatchObject([
    { type: 'assign', deviceClass: 'cpu' },
  ]);
});

it.each([
  ['bytes that are not msgpack', Buffer.from([0xc1, 0xdd, 0xff])],
  ['text', 'hello'],
  ['an invalid message', encode({ type: 'finished', attemptId: 7 })],
  ['an oversized frame', Buffer.alloc(limits.frameBytes + 1)],
])('closes only the connection that sends %s', async (_, frame) => {
  const owner = await start();
  const [good, bad] = await Promise.all([joined(owner, 'g'), joined(owner, 'b')]);
  bad.send(frame);
  await new Promise((resolve) => bad.on('close', resolve));
  expect(await ask(good, { type: 'heartbeat', holding: [] })).toEqual(['heartbeat']);
});

it('drops an agent that goes silent', async () => {
  const socket = await joined(await start({ leaseMs: 1000 }), 'a');
  await expect.poll(() => socket.readyState).toBe(WebSocket.CLOSED);
});

it('refuses an invalid or oversized study, and stays up', async () => {
  const owner = await start();
  const submit = (study) => requestJson(owner, 'POST', '/studies', { study });
  await expect(submit(makeStudy({ seeds: [1, 1] }))).rejects.toThrow('lists a seed twice');
  await expect(submit(makeStudy({ tuningSeeds: [] }))).rejects.toThrow('tuning seeds');
  await expect(
    submit(makeStudy({ seeds: Array.from({ length: 500_001 }, (_, seed) => seed + 2000) })),
  ).rejects.toThrow('limit is 1,000,000');
  expect((await requestJson(owner, 'GET', '/status')).studies).toEqual([]);
});

it('refuses a ledger from a newer version, and leaves it untouched', async () => {
  const folder = newFolder();
  const path = join(folder, 'ledger.sqlite');
  const newer = new Database(path, [...migrations, 'CREATE TABLE future (id)']);
  newer.all('PRAGMA wal_checkpoint(TRUNCATE)');
  newer.close();
  const before = readFileSync(path);
  await expect(start({ folder })).rejects.toThrow('upgrade pairgrid');
  expect(readFileSync(path).equals(before)).toBe(true);
});

describe('an unwelcome client', () => {
  /** What this process holds on to, the coordinator in it included. */
  function retainedMiB() {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    collect();
    collect();
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / MiB;
  }

  const closed = (socket) => new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));

  /** Pesters the coordinator once to warm it up, then again and again while its memory is watched. */
  async function survives(pester, options) {
    const owner = await start(options);
    await pester(owner, 0);
    const before = retainedMiB();
    for (let round = 1; round <= 3; round++) await pester(owner, round);
    expect(retainedMiB() - before).toBeLessThan(4);
    expect(await ask(await joined(owner, 'g'), { type: 'heartbeat', holding: [] })).toEqual(['heartbeat']);
  }

  it('cannot stop it or grow it with fuzzed frames', async () => {
    const result = {
      kind: 'result',
      metrics: { loss: 1 },
      seconds: 1,
      curves: { loss: [[1, 2]] },
      runtime: {},
    };
    const samples = [
      { type: 'hello', secret: 'f'.repeat(16), offer, holding: ['a'] },
      { type: 'finished', attemptId: 'a', outcome: result },
    ].map(encode);
    await survives(async (owner, round) => {
      const random = randomStream(round, 'fuzz');
      for (let count = 0; count < 150; count++) {
        const frame = Buffer.from(samples[count % 2]);
        for (let flips = 1 + random.below(4); flips > 0; flips--)
          frame[random.below(frame.length)] = random.below(256);
        const socket = await joined(owner, 'f');
        socket.send(count % 50 ? frame : Buffer.alloc(500_000, 0x91));
        socket.close();
        await closed(socket);
      }
    });
  });

  it('cannot stop it or grow it with wrong tokens and fingerprints', async () => {
    const owner = await start({ advertise: { host: 'pool.invalid', port: 0 } });
    const pester = async () => {
      for (let count = 0; count < 40; count++) {
        await expect(requestJson({ ...owner, token: 'wrong' }, 'GET', '/status')).rejects.toThrow(
          'does not know',
        );
        await expect(requestJson({ ...owner, fingerprint: DIGEST }, 'GET', '/status')).rejects.toThrow(
          'does not match',
        );
      }
    };
    await pester();
    const before = retainedMiB();
    await pester().then(pester);
    expect(retainedMiB() - before).toBeLessThan(4);
    expect((await requestJson(owner, 'GET', '/status')).agents).toEqual([]);
  });

  it('cannot keep agents out, or grow it, with a flood of idle connections', async () => {
    const open = new Set();
    onTestFinished(() => [...open].map((socket) => socket.destroy()));
    await survives(async ({ port }) => {
      for (let count = 0; count < 2 * limits.unauthenticatedConnections; count++) {
        const socket = connectTcp(port, '127.0.0.1').resume();
        open.add(socket);
        closed(socket).then(() => open.delete(socket));
        await once(socket, 'connect');
        socket.write(`GET /agent HTTP/1.1\r\nFiller: ${'x'.repeat(8000)}`);
      }
      await expect.poll(() => open.size).toBeLessThanOrEqual(limits.unauthenticatedConnections);
    });
  });

  it('cannot make it queue answers without end by never reading', async () => {
    const owner = await start({ leaseMs: 2000 });
    const socket = await joined(owner, 'n');
    socket.pause();
    // Each of these unknown attempts is answered with a cancel.
    const frame = encode({
      type: 'heartbeat',
      holding: Array.from({ length: 4000 }, (_, index) => String(index).padStart(40, 'a')),
    });
    const before = retainedMiB();
    let peak = before;
    let sent = 0;
    for (let failure = null; !failure && sent < 2000; sent++) {
      failure = await new Promise((resolve) => socket.send(frame, resolve));
      if (sent % 20 === 0) peak = Math.max(peak, retainedMiB());
    }
    expect(sent).toBeLessThan(2000);
    expect(peak - before).toBeLessThan(16);
    expect(await ask(await joined(owner, 'g'), { type: 'heartbeat', holding: [] })).toEqual(['heartbeat']);
  });
});
