// Serves pieces to other agents, over TLS, to whoever brings a ticket from the coordinator.
import { execFile } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { promisify } from 'node:util';
import { randomSecret } from '#shared/model/ids';
import { limits, timing } from '#shared/model/limits';
import { sha256 } from '#shared/node/hash';
import { builtFile } from '#shared/node/installation';
import { isValidTicket } from '#shared/node/tickets';
import type { Address } from '#shared/wire/invite';

export interface PieceServer {
  /** The coordinator signs tickets with `key`. */
  connections: Address & { fingerprint: string; key: string };
  close(): void;
}

export const piecePath = (blob: string, piece: number): string => `/pieces/${blob}/${piece}`;

export async function servePieces(
  address: Address,
  read: (blob: string, piece: number) => Readable | undefined,
): Promise<PieceServer> {
  const { stdout: pem } = await promisify(execFile)(
    process.execPath,
    [builtFile('agent/io/peers/print-certificate.js')],
    {
      timeout: timing.probeMs,
      windowsHide: true,
    },
  );
  const identity = { fingerprint: sha256(new X509Certificate(pem).raw), key: randomSecret() };

  function answer({ url = '', headers }: IncomingMessage, response: ServerResponse): void {
    const [, blob = '', piece] = /^\/pieces\/([0-9a-f]{64})\/(\d{1,7})$/.exec(url) ?? [];
    const ticket = headers.authorization?.replace(/^Ticket /, '') ?? '';
    const isAllowed = piece !== undefined && isValidTicket(ticket, { ...identity, blob }, performance.now());
    const bytes = isAllowed && read(blob, Number(piece));
    if (bytes) pipeline(bytes, response, () => {});
    else response.writeHead(isAllowed ? 404 : 403, { connection: 'close' }).end();
  }

  const server = createServer({ cert: pem, key: pem, handshakeTimeout: timing.swarm.connectMs }, answer);
  server.maxConnections = 8 * limits.piecesServedAtOnce;
  server.timeout = timing.swarm.pieceMs;
  await once(server.listen(address), 'listening');
  server.on('error', () => {}).unref();
  const { port } = server.address() as AddressInfo;
  return {
    connections: { ...identity, host: address.host, port },
    close: () => server.close().closeAllConnections(),
  };
}
