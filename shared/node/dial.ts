// Opens a connection to a coordinator. No token is sent until its certificate has been checked.

import { once } from 'node:events';
import { request as httpsRequest } from 'node:https';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { timing } from '../model/limits.ts';
import { codeOf, messageOf, OperationError } from '../util/errors.ts';
import { type Contact, formatAddress, isLoopback } from '../wire/invite.ts';
import { discoveryIsOn, locate } from './discovery.ts';
import { sha256 } from './hash.ts';
import { http } from './http-module.ts';

/** The coordinator did not answer, or asked for patience, so trying again may help. */
export class UnreachableError extends OperationError {}

export class WrongCertificateError extends OperationError {}

const ADVICE = {
  'looking up its name': "Check the name, or have its owner set the coordinator's --advertise.",
  connecting: 'Check that "pairgrid coordinator" is running there, and that no firewall blocks the port.',
  'going through the proxy': 'Check HTTPS_PROXY, or list the host in NO_PROXY.',
  'the TLS handshake':
    'Check that the coordinator listens on that port, and ask for a new invite if it has moved.',
  'waiting for its answer':
    'Check that the coordinator is running, and that any reverse proxy passes WebSockets on.',
};

export function unreachable(invite: Contact, step: keyof typeof ADVICE, cause: unknown): UnreachableError {
  const reason = codeOf(cause) === 'ABORT_ERR' ? 'timed out' : (codeOf(cause) ?? messageOf(cause));
  return new UnreachableError(
    `Cannot reach the coordinator at ${formatAddress(invite)}: ${step} failed (${reason}). ${ADVICE[step]}`,
  );
}

/** Doubles with each failure. The jitter keeps a pool's agents from all coming back at once. */
export const retryDelayMs = (failures: number): number =>
  Math.min(timing.longestRetryMs, timing.firstRetryMs * 2 ** failures) * (0.5 + Math.random() / 2);

async function direct(invite: Contact, signal: AbortSignal): Promise<Socket> {
  const socket = connectTcp({ host: invite.host, port: invite.port });
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw unreachable(
      invite,
      /^(ENOTFOUND|EAI_)/.test(codeOf(error) ?? '') ? 'looking up its name' : 'connecting',
      error,
    );
  }
}

async function tunnel(invite: Contact, proxy: string, signal: AbortSignal): Promise<Socket> {
  try {
    const { protocol, host, username, password } = new URL(proxy);
    const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const path = formatAddress(invite);
    const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${credentials}` }) };
    const request = (protocol === 'https:' ? httpsRequest : http.request)(`${protocol}//${host}`, {
      method: 'CONNECT',
      path,
      headers,
      agent: false,
    });
    request.on('error', () => {}).end();
    const [response, socket] = await once(request, 'connect', { signal }).catch((error) => {
      request.destroy();
      throw error;
    });
    if (response.statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`it answered HTTP ${response.statusCode}`);
  } catch (error) {
    throw unreachable(invite, 'going through the proxy', error);
  }
}

async function secure(invite: Contact, carrier: Socket, signal: AbortSignal): Promise<Socket> {
  const { host, fingerprint } = invite;
  // Checked below, so that a wrong certificate can be told from a broken link.
  const socket = connectTls({
    socket: carrier,
    host,
    servername: isIP(host) ? undefined : host,
    rejectUnauthorized: false,
  });
  try {
    await once(socket, 'secureConnect', { signal });
  } catch (error) {
    socket.destroy();
    throw unreachable(invite, 'the TLS handshake', error);
  }
  if (fingerprint ? sha256(socket.getPeerCertificate().raw ?? '') === fingerprint : socket.authorized)
    return socket;
  socket.destroy();
  const [problem, fix] = fingerprint
    ? ["does not match the invite's fingerprint", "Ask the pool's owner for a new invite."]
    : [
        `is not trusted here (${socket.authorizationError})`,
        "If your lab has its own authority, name that one's certificate in NODE_EXTRA_CA_CERTS.",
      ];
  throw new WrongCertificateError(
    `The certificate at ${formatAddress(invite)} ${problem}, so the token was not sent. ${fix}`,
  );
}

/** A proxy with no scheme is a plain one, as for curl. */
function proxyFor(invite: Contact): string | undefined {
  if (isLoopback(invite.host)) return undefined;
  const proxy = getProxyForUrl(`https://${formatAddress(invite)}`);
  const written = Object.values(process.env).includes(proxy);
  return proxy ? proxy.replace(/^https:/, written ? 'https:' : 'http:') : undefined;
}

interface Dialling {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** It is on the local network, so no proxy applies. */
  isNear?: boolean;
}

export async function dialExactly(
  contact: Contact,
  { signal, timeoutMs = timing.connectTimeoutMs, isNear }: Dialling,
): Promise<Socket> {
  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener('abort', giveUp);
  try {
    const proxy = isNear ? undefined : proxyFor(contact);
    const carrier = await (proxy
      ? tunnel(contact, proxy, deadline.signal)
      : direct(contact, deadline.signal));
    carrier.setNoDelay();
    return contact.tls ? await secure(contact, carrier, deadline.signal) : carrier;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}

/** The first of the addresses claimed for the fingerprint that really shows that certificate. */
async function dialMoved(
  contact: Contact,
  fingerprint: string,
  signal?: AbortSignal,
): Promise<Socket | undefined> {
  const claimed = (await locate(fingerprint)).filter(({ host }) => !isLoopback(host));
  if (signal?.aborted) return undefined;
  const dialled = claimed.map(async (address) => ({
    address,
    socket: await dialExactly({ ...contact, ...address }, { signal, isNear: true }),
  }));
  const first = await Promise.any(dialled).catch(() => undefined);
  for (const other of dialled)
    other.then(
      ({ socket }) => socket !== first?.socket && socket.destroy(),
      () => {},
    );
  Object.assign(contact, first?.address);
  return first?.socket;
}

/** If the coordinator has moved and can be found, `contact` is changed to where it is now, for all who share it. */
export async function dial(contact: Contact, signal?: AbortSignal): Promise<Socket> {
  try {
    return await dialExactly(contact, { signal });
  } catch (error) {
    const { fingerprint, host } = contact;
    const mayHaveMoved = fingerprint && !isLoopback(host) && discoveryIsOn() && !signal?.aborted;
    const socket = mayHaveMoved && (await dialMoved(contact, fingerprint, signal));
    if (socket) return socket;
    throw error;
  }
}
