// Keeps other sites' pages away from the coordinator, even one that has pointed its own name at this address.
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { TLSSocket } from 'node:tls';
import type { Contact } from '#shared/wire/invite';
import { HttpError } from './http.ts';

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

function isOurs(name: string, contact: Contact): boolean {
  const own = ['localhost', contact.host, hostname(), `${hostname()}.local`].map((each) =>
    each.toLowerCase(),
  );
  return isIP(name.replace(/^\[|\]$/g, '')) !== 0 || own.includes(name);
}

export function checkHostAndOrigin(request: IncomingMessage, contact: Contact): void {
  const { host = '', origin, authorization } = request.headers;
  // A program may have any name for a coordinator that it checks by certificate, or that a proxy stands before.
  const isProgram =
    origin === undefined &&
    authorization !== undefined &&
    (request.socket instanceof TLSSocket || contact.tls);
  if (!isProgram && !isOurs(urlOf(`http://${host}`)?.hostname ?? '', contact))
    throw new HttpError(
      403,
      'This coordinator does not go by that name. Use "pairgrid console", or start it with --advertise or --public-url.',
    );
  if (origin === undefined) return;
  const from = urlOf(origin);
  const isPublic =
    contact.tls &&
    from?.protocol === 'https:' &&
    from.hostname === contact.host.toLowerCase() &&
    Number(from.port || 443) === contact.port;
  if (from?.host !== host.toLowerCase() && !isPublic)
    throw new HttpError(403, "Only the console's own page may call this coordinator from a browser.");
}
