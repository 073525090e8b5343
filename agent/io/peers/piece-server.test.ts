import { once } from 'node:events';
import { get } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { dialExactly } from '#shared/node/dial';
import { signTicket } from '#shared/node/tickets';
import { piecePath, servePieces } from './piece-server.ts';

const [BLOB, OTHER] = ['a', 'b'].map((digit) => digit.repeat(64));

it('gives a piece only over TLS, for a live ticket that names the blob and this holder', async () => {
  const { connections, close } = await servePieces({ host: '127.0.0.1', port: 0 }, (_, piece) =>
    piece === 0 ? Readable.from(['piece']) : undefined,
  );
  onTestFinished(close);
  async function fetchWith(change, { lifeMs = 60_000, path = piecePath(BLOB, 0) } = {}) {
    const socket = await dialExactly({ ...connections, tls: true }, {});
    const authorization = `Ticket ${signTicket({ ...connections, blob: BLOB, ...change }, performance.now() + lifeMs)}`;
    const [response] = await once(
      get({ path, headers: { authorization }, createConnection: () => socket }),
      'response',
    );
    return (await text(response)) || response.statusCode;
  }
  expect(await fetchWith({})).toBe('piece');
  expect(await fetchWith({}, { path: piecePath(BLOB, 1) })).toBe(404);
  for (const change of [{ blob: OTHER }, { fingerprint: OTHER }, { key: 'a guess' }])
    expect(await fetchWith(change)).toBe(403);
  expect(await fetchWith({}, { lifeMs: -1 })).toBe(403);
  expect(await fetchWith({}, { path: `/pieces/${BLOB}/../../outbox.sqlite` })).toBe(403);
  await expect(dialExactly({ ...connections, tls: true, fingerprint: OTHER }, {})).rejects.toThrow(
    'does not match',
  );
});
