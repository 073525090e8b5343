// An invite URL: ws://TOKEN@HOST:PORT on loopback, and wss://TOKEN:FINGERPRINT@HOST:PORT elsewhere.
// Where an authority vouches for the certificate, it is wss://TOKEN@HOST:PORT/PATH. It has no character
// that a shell would act on.
import { InputError } from '../util/errors.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Contact extends Address {
  /** Only loopback may go without. */
  tls?: boolean;
  /** The SHA-256 of the coordinator's certificate. Without it, the system's authorities decide. */
  fingerprint?: string;
  /** A reverse proxy's prefix, such as `/pairgrid`. */
  path?: string;
}

export interface Invite extends Contact {
  token: string;
}

export const DEFAULT_PORT = 7420;

export const isLoopback = (host: string): boolean => /^(localhost|::1|127(\.\d{1,3}){3})$/.test(host);

export const isEveryInterface = (host: string): boolean => ['0.0.0.0', '::'].includes(host);

export const formatAddress = ({ host, port }: Address): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** Reads `HOST:PORT`, `HOST` or `[::1]:PORT`. `flag` names it in an error. */
export function parseAddress(text: string, flag: string, defaultPort: number = DEFAULT_PORT): Address {
  const match = /^(?:\[([0-9a-f:.]+)\]|([\w.-]*[a-z.][\w.-]*))(?::(\d{1,5}))?$/i.exec(text);
  const host = match?.[1] ?? match?.[2];
  const port = Number(match?.[3] ?? defaultPort);
  if (host === undefined || port > 65535) {
    throw new InputError(`${flag} needs HOST:PORT, such as 127.0.0.1:${DEFAULT_PORT}, but got "${text}".`);
  }
  return { host, port };
}

const ADDRESS_AND_PATH = '([^/@]+)((?:/[\\w.~-]+)*)/?$';

export function parsePublicUrl(text: string): Contact {
  const [, address, path] = new RegExp(`^(?:https|wss)://${ADDRESS_AND_PATH}`).exec(text) ?? [];
  if (!address)
    throw new InputError(
      `--public-url needs an https:// address, such as https://lab.example/pairgrid, but got "${text}".`,
    );
  return { ...parseAddress(address, '--public-url', 443), tls: true, ...(path && { path }) };
}

export function formatInvite(invite: Invite): string {
  const { token, tls, fingerprint, path = '' } = invite;
  return `${tls ? 'wss' : 'ws'}://${token}${fingerprint ? `:${fingerprint}` : ''}@${formatAddress(invite)}${path}`;
}

/** An error never quotes the token. */
export function parseInvite(text: string): Invite {
  const match = new RegExp(`^(wss?)://(\\w+)(?::([0-9a-f]{64}))?@${ADDRESS_AND_PATH}`).exec(text.trim());
  const [, scheme, token, fingerprint, address, path] = match ?? [];
  const tls = scheme === 'wss';
  const fix = 'Run "pairgrid invite" on the coordinator\'s machine, and copy the whole line.';
  if (!token || !address || (fingerprint && !tls)) throw new InputError(`That is not an invite URL. ${fix}`);
  const { host, port } = parseAddress(address, 'An invite URL');
  if (!tls && !isLoopback(host))
    throw new InputError(`A ws:// invite would send its token to ${host} unencrypted. ${fix}`);
  return {
    host,
    port,
    token,
    ...(tls && { tls }),
    ...(fingerprint && { fingerprint }),
    ...(path && { path }),
  };
}
