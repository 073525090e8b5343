// The coordinator's door, over real sockets.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pino from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { decodeFrame, encode } from '#shared/codec';
import { limits } from '#shared/limits';
import { Database } from '#shared/node/database';
import { requestJson } from '#shared/node/request';
import { coordinatorMessageSchema, PROTOCOL_VERSION } from '#shared/protocol';
import { DIGEST, makeStudy } from '../test/support/studies.ts';
import { startCoordinator } from './coordinator.ts';
import { migrations } from './io/schema.ts';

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

const offer = { name: 'a', version: '1', slots: 1, deviceClasses: { builtin: 'cpu' }, digests: [DIGEST] };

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
  expect(await refusal(connect(owner, PROTOCOL_VERSION - 1))).toEqual([
    426,
    expect.stringContaining('on this agent'),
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
