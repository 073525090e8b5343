// Opens a connection to a coordinator. No token is sent until its certificate has been checked.
import { once } from 'node:events';
import { request as httpsRequest } from 'node:https';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { codeOf, messageOf, OperationError } from '../errors.ts';
import { formatAddress, type Invite, isLoopback } from '../invite.ts';
import { timing } from '../limits.ts';
import { sha256 } from './hash.ts';
import { http } from './http-module.ts';

/** The coordinator did not answer, or asked for patience, so trying again may help. */
export class UnreachableError extends OperationError {}

const ADVICE = {
  'looking up its name': "Check the name, or have its owner set the coordinator's --advertise.",
  connecting: 'Check that "pairgrid coordinator" is running there, and that no firewall blocks the port.',
  'going through the proxy': 'Check HTTPS_PROXY, or list the host in NO_PROXY.',
  'the TLS handshake':
    'Check that the coordinator listens on that port, and ask for a new invite if it has moved.',
  'waiting for its answer':
    'Check that the coordinator is running, and that any reverse proxy passes WebSockets on.',
};

export function unreachable(invite: Invite, step: keyof typeof ADVICE, cause: unknown): UnreachableError {
  const reason = codeOf(cause) === 'ABORT_ERR' ? 'timed out' : (codeOf(cause) ?? messageOf(cause));
  return new UnreachableError(
    `Cannot reach the coordinator at ${formatAddress(invite)}: ${step} failed (${reason}). ${ADVICE[step]}`,
  );
}

/** Doubles with each failure. The jitter keeps a pool's agents from all coming back at once. */
export const retryDelayMs = (failures: number): number =>
  Math.min(timing.longestRetryMs, timing.firstRetryMs * 2 ** failures) * (0.5 + Math.random() / 2);

async function direct(invite: Invite, signal: AbortSignal): Promise<Socket> {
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

async function tunnel(invite: Invite, proxy: string, signal: AbortSignal): Promise<Socket> {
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

async function secure(invite: Invite, carrier: Socket, signal: AbortSignal): Promise<Socket> {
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
  throw new OperationError(
    `The certificate at ${formatAddress(invite)} ${problem}, so the token was not sent. ${fix}`,
  );
}

/** A proxy with no scheme is a plain one, as for curl. */
function proxyFor(invite: Invite): string | undefined {
  if (isLoopback(invite.host)) return undefined;
  const proxy = getProxyForUrl(`https://${formatAddress(invite)}`);
  const written = Object.values(process.env).includes(proxy);
  return proxy ? proxy.replace(/^https:/, written ? 'https:' : 'http:') : undefined;
}

export async function dial(invite: Invite, signal?: AbortSignal): Promise<Socket> {
  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, timing.connectTimeoutMs);
  signal?.addEventListener('abort', giveUp);
  try {
    const proxy = proxyFor(invite);
    const carrier = await (proxy ? tunnel(invite, proxy, deadline.signal) : direct(invite, deadline.signal));
    carrier.setNoDelay();
    return invite.tls ? await secure(invite, carrier, deadline.signal) : carrier;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}
