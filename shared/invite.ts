// An invite URL: ws://TOKEN@HOST:PORT on loopback, and wss://TOKEN:FINGERPRINT@HOST:PORT elsewhere.
// It has no character that a shell would act on.
import { InputError } from './errors.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Invite extends Address {
  token: string;
  /** The SHA-256 of the coordinator's certificate. Without it the link is plain, which only loopback may be. */
  fingerprint?: string;
}

export const DEFAULT_PORT = 7420;

export const isLoopback = (host: string): boolean => /^(localhost|::1|127(\.\d{1,3}){3})$/.test(host);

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

export function formatInvite(invite: Invite): string {
  const { token, fingerprint } = invite;
  return `${fingerprint ? `wss://${token}:${fingerprint}` : `ws://${token}`}@${formatAddress(invite)}`;
}

/** An error never quotes the text, which may hold a token. */
export function parseInvite(text: string): Invite {
  const match = /^(?:ws:\/\/(\w+)|wss:\/\/(\w+):([0-9a-f]{64}))@([^/@]+)\/?$/.exec(text.trim());
  const [, plainToken, secureToken, fingerprint, address] = match ?? [];
  const token = plainToken ?? secureToken;
  const fix = 'Run "pairgrid invite" on the coordinator\'s machine, and copy the whole line.';
  if (!token || !address) throw new InputError(`That is not an invite URL. ${fix}`);
  const { host, port } = parseAddress(address, 'An invite URL');
  if (!fingerprint && !isLoopback(host)) {
    throw new InputError(`A ws:// invite would send its token to ${host} unencrypted. ${fix}`);
  }
  return { host, port, token, ...(fingerprint && { fingerprint }) };
}
