// Who may reach the console and the API, and what goes out to other services.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { apiRoutes } from '#coordinator/api/router';
import { parseWebhook } from '#coordinator/api/webhook';
import { packageRoot } from '#shared/node/installation';
import { Served } from '../support/served.ts';
import { makeStudy } from '../support/studies.ts';

async function signIn(served, token) {
  const { code } = await served.api('POST', '/console/codes', undefined, token);
  return { code, ...(await served.api('POST', '/console/tokens', { code }, '')) };
}

describe("a console's token", () => {
  it('comes from a code that works once, outlasts a restart, and is stored only as a hash', async () => {
    const served = await Served.start();
    const { code, token, role } = await signIn(served);
    expect(role).toBe('member');
    await expect(served.api('POST', '/console/tokens', { code }, '')).rejects.toThrow('has been used');
    await served.restart();
    expect((await served.api('GET', '/view', undefined, token)).agents).toEqual([]);
    for (const file of ['ledger.sqlite', 'ledger.sqlite-wal'])
      expect(readFileSync(join(served.folder, file), 'latin1')).not.toContain(token);
  });

  it("steers, but even the owner's cannot submit, invite, make codes or join", async () => {
    const served = await Served.start();
    const { token } = await signIn(served);
    const id = await served.submit(makeStudy());
    expect((await served.api('POST', `/studies/${id}/pause`, undefined, token)).state).toBe('paused');
    for (const [method, path] of [
      ['POST', '/studies'],
      ['POST', '/invites'],
      ['POST', '/console/codes'],
      ['GET', '/tokens'],
    ])
      expect((await served.raw(`/api/v1${path}`, { authorization: `Bearer ${token}` }, method)).status).toBe(
        403,
      );
    const [, response] = await once(
      served.socket('/agent', [], { authorization: `Bearer ${token}` }),
      'unexpected-response',
    );
    expect(response.statusCode).toBe(403);
  });

  it("of a viewer only reads, and ends with the viewer's invite, as do its unused codes", async () => {
    const served = await Served.start();
    const viewer = await served.invite('viewer');
    const { token } = await signIn(served, viewer.token);
    const { code } = await served.api('POST', '/console/codes', undefined, viewer.token);
    await expect(served.api('POST', '/agents/box/drain', undefined, token)).rejects.toThrow('role viewer');
    const { socket, latest } = served.live('/view', token);
    await expect.poll(latest).toBeDefined();
    await Promise.all([once(socket, 'close'), served.api('POST', `/tokens/${viewer.id}/revoke`, {})]);
    await expect(served.api('GET', '/view', undefined, token)).rejects.toThrow('revoked');
    await expect(served.api('POST', '/console/tokens', { code }, '')).rejects.toThrow('revoked');
  });
});

it('needs a token for every route but the trade of a code, and documents each', async () => {
  const served = await Served.start();
  const manual = readFileSync(join(packageRoot, 'docs/api.md'), 'utf8');
  for (const { method, path } of apiRoutes) {
    const { status } = await served.raw(`/api/v1${path.replace(':id', 'x')}`, {}, method);
    expect([path, status]).toEqual([path, path === '/console/tokens' ? 400 : 401]);
    expect(manual).toContain(
      path
        .replace(':id', 'ID')
        .replace(/\/(resume|cancel|retry)$/, '/pause')
        .replace('checkpoints', 'blobs'),
    );
  }
  expect((await served.raw('/metrics')).status).toBe(401);
  expect(await served.raw('/healthz', { host: 'any.name' })).toMatchObject({
    status: 200,
    text: '{"status":"ok"}',
  });
  const { seen } = served.live('/view', (await served.invite('agent')).token);
  await expect.poll(() => seen).toMatchObject([{ type: 'error', status: 403 }]);
});

it.each([
  [{ host: 'rebound.example' }, 403],
  [{ origin: 'https://other.example' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'localhost:8000', origin: 'http://localhost:9000' }, 403],
  [{ host: 'localhost:8000', origin: 'http://localhost:8000' }, 200],
  [{ host: '[::1]:8000' }, 200],
])('answers %j with %i, over HTTP and at the live socket', async (headers, status) => {
  const served = await Served.start();
  expect(
    (await served.raw('/api/v1/view', { ...headers, authorization: `Bearer ${served.owner.token}` })).status,
  ).toBe(status);
  const { socket } = served.live('/view', undefined, headers);
  const [opened] = await Promise.race([
    once(socket, 'open').then(() => [200]),
    once(socket, 'unexpected-response').then(([, { statusCode }]) => [statusCode]),
  ]);
  expect(opened).toBe(status);
});

it("takes a reverse proxy's name and origin", async () => {
  const served = await Served.start({
    publicContact: { host: 'lab.example', port: 443, tls: true, path: '/grid' },
  });
  const headers = { origin: 'https://lab.example', authorization: `Bearer ${served.owner.token}` };
  for (const host of ['lab.example', '127.0.0.1:7420'])
    expect((await served.raw('/grid/api/v1/view', { ...headers, host })).status).toBe(200);
});

it('gives metrics in which names are text, and unknown readings are absent', async () => {
  const served = await Served.start();
  const gpus = [{ id: 'GPU-a', name: 'Card', memoryMib: 2, isSlice: false, deviceClasses: {} }];
  const condition = {
    paused: null,
    gpus: [{ id: 'GPU-a', busy: null, utilization: 50, memoryUsedMib: null, temperatureC: null }],
  };
  await served.agent(() => undefined, { offer: { gpus }, condition });
  const id = await served.submit(makeStudy({ name: 'a"b\\\nc' }));
  const { text } = await served.raw('/metrics', { authorization: `Bearer ${served.owner.token}` });
  expect(text).toContain(`pairgrid_study_shards{study="${id}",name="a\\"b\\\\\\nc"} 40\n`);
  expect(text).toContain('pairgrid_shards_waiting 38\n');
  expect(text).toMatch(/^pairgrid_gpu_utilization_ratio\{agent="box".*\} 0\.5$/m);
  expect(text).not.toContain('pairgrid_gpu_temperature_celsius{');
});

it('calls a webhook when a study ends, again if it fails, and never with a call to everyone', async () => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    response.writeHead(bodies.push(await json(request)) === 1 ? 503 : 200).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const served = await Served.start({
    webhooks: [parseWebhook(`http://127.0.0.1:${server.address().port}/hook`)],
  });
  await served.agent();
  const id = await served.submit(makeStudy({ name: '<!channel>' }));
  await expect.poll(() => bodies).toHaveLength(2);
  expect(bodies[1]).toMatchObject({
    event: 'study.ended',
    text: `&lt;!channel&gt; (${id}) finished. idea is significantly better than baseline.`,
    study: { id, name: '<!channel>' },
    verdicts: [{ conclusion: 'better' }],
  });
  expect(() => parseWebhook('hooks.example/secret')).toThrow(/^A webhook must be an http(?!.*secret)/);
});
