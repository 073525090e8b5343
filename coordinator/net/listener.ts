// The listening socket: plain on loopback, and TLS anywhere else.

import { once } from 'node:events';
import { createServer as createHttpServer, type Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { timing } from '#shared/model/limits';
import { lanAddresses } from '#shared/node/discovery';
import { codeOf, messageOf, OperationError } from '#shared/util/errors';
import { type Address, type Contact, formatAddress, isEveryInterface, isLoopback } from '#shared/wire/invite';
import { type CertificateFiles, ownCertificate, readCertificate } from '../ledger/identity.ts';

export interface ListenOptions {
  /** Holds the ledger and the identity. */
  folder: string;
  listen: Address;
  /** The address to put in invites. A port of 0 means the port listened on. */
  advertise?: Address;
  /** In place of `advertise`: a reverse proxy's address, or any other that a certificate authority vouches for. */
  publicContact?: Contact;
  /** In place of the self-made one. */
  certificate?: CertificateFiles;
}

export interface Listener {
  server: Server;
  /** How this machine reaches it. */
  local: Contact;
  /** How other machines do. */
  contact: Contact;
}

export async function listen(options: ListenOptions): Promise<Listener> {
  const { folder, listen: address, advertise } = options;
  const staysLocal = isLoopback(address.host) && isLoopback(advertise?.host ?? address.host);
  const selfMade = options.certificate || staysLocal ? undefined : await ownCertificate(folder);
  const certificate = options.certificate ? readCertificate(options.certificate) : selfMade;
  const server = certificate
    ? createHttpsServer({ cert: certificate.cert, key: certificate.key })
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
  const everywhere = isEveryInterface(address.host);
  const security = certificate && { tls: true, fingerprint: certificate.fingerprint };
  return {
    server,
    local: { host: everywhere ? '127.0.0.1' : address.host, port, ...security },
    contact: options.publicContact ?? {
      // Asked each time, since DHCP may have changed it.
      get host() {
        return advertise?.host ?? (everywhere ? (lanAddresses()[0] ?? hostname()) : address.host);
      },
      port: advertise?.port || port,
      ...security,
    },
  };
}
