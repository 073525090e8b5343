// The listening socket: plain on loopback, and TLS anywhere else.

import { once } from 'node:events';
import { createServer as createHttpServer, type Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { codeOf, messageOf, OperationError } from '#shared/errors';
import { type Address, formatAddress, type Invite, isLoopback } from '#shared/invite';
import { timing } from '#shared/limits';
import { loadCertificate } from './identity.ts';

export interface Listener {
  server: Server;
  /** How this machine reaches it. */
  local: Omit<Invite, 'token'>;
  /** How other machines do. */
  contact: Omit<Invite, 'token'>;
}

function ownAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ internal, family }) => !internal && family === 'IPv4')?.address ?? hostname();
}

/** An `advertise` port of 0 means the port listened on. */
export async function listen(folder: string, address: Address, advertise?: Address): Promise<Listener> {
  const staysLocal = isLoopback(address.host) && isLoopback(advertise?.host ?? address.host);
  const certificate = staysLocal ? undefined : await loadCertificate(folder);
  const server = certificate
    ? createHttpsServer({ cert: certificate.pem, key: certificate.pem })
    : createHttpServer();
  // A large upload may take any time, as long as it keeps moving.
  server.requestTimeout = 0;
  server.timeout = timing.requestSilenceMs;
  try {
    await once(server.listen(address), 'listening');
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'another program has that port' : messageOf(error);
    throw new OperationError(
      `Cannot listen on ${formatAddress(address)}: ${cause}. Choose another address with --listen.`,
    );
  }
  const { port } = server.address() as AddressInfo;
  const everywhere = ['0.0.0.0', '::'].includes(address.host);
  const pinned = certificate && { fingerprint: certificate.fingerprint };
  return {
    server,
    local: { host: everywhere ? '127.0.0.1' : address.host, port, ...pinned },
    contact: {
      host: advertise?.host ?? (everywhere ? ownAddress() : address.host),
      port: advertise?.port || port,
      ...pinned,
    },
  };
}
