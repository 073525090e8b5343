// Opens a connection to a coordinator. No token is sent until its certificate has been checked.
import { once } from 'node:events';
import { connect as connectTcp, type Socket } from 'node:net';
import { connect as connectTls, TLSSocket } from 'node:tls';
import { codeOf, messageOf, OperationError } from '../errors.ts';
import { formatAddress, type Invite } from '../invite.ts';
import { timing } from '../limits.ts';
import { sha256 } from './hash.ts';

/** The coordinator did not answer, so trying again may help. */
export class UnreachableError extends OperationError {
  constructor(invite: Invite, cause: unknown) {
    super(
      `Cannot reach a coordinator at ${formatAddress(invite)} (${codeOf(cause) ?? messageOf(cause)}). Check that "pairgrid coordinator" is running there.`,
    );
  }
}

/** Doubles with each failure. The jitter keeps a pool's agents from all coming back at once. */
export const retryDelayMs = (failures: number): number =>
  Math.min(timing.longestRetryMs, timing.firstRetryMs * 2 ** failures) * (0.5 + Math.random() / 2);

export async function dial(invite: Invite, signal?: AbortSignal): Promise<Socket> {
  const { host, port, fingerprint } = invite;
  // The pinned fingerprint stands in for a certificate authority.
  const socket = fingerprint
    ? connectTls({ host, port, rejectUnauthorized: false })
    : connectTcp({ host, port });
  const timer = setTimeout(() => socket.destroy(new Error('timed out')), timing.connectTimeoutMs);
  try {
    await once(socket, fingerprint ? 'secureConnect' : 'connect', { signal });
  } catch (error) {
    socket.destroy();
    throw new UnreachableError(invite, error);
  } finally {
    clearTimeout(timer);
  }
  if (socket instanceof TLSSocket && sha256(socket.getPeerCertificate().raw ?? '') !== fingerprint) {
    socket.destroy();
    throw new OperationError(
      `The certificate at ${formatAddress(invite)} does not match the invite's fingerprint, so the token was not sent. Ask the pool's owner for a new invite.`,
    );
  }
  return socket.setNoDelay();
}
