// Tokens. Only the owner makes, lists and revokes them.

import * as z from 'zod';
import { nameSchema } from '#shared/model/study';
import { VERSION } from '#shared/node/installation';
import { type Identity, type Invitation, invitedRoles, type Revocation } from '#shared/wire/api';
import { formatInvite } from '#shared/wire/invite';
import { HttpError, readJson } from '../net/http.ts';
import { type Call, notFound, type Route } from './route.ts';

async function invite({ pool, request }: Call): Promise<Invitation> {
  const { role, name = null } = await readJson(
    request,
    z.object({ role: z.enum(invitedRoles), name: nameSchema.optional() }),
  );
  const { id, token } = pool.commands.commit(() => pool.tokens.create(role, name));
  return { id, role, url: formatInvite({ ...pool.contact, token }) };
}

/** By id, or by a name that only one valid token has. */
function tokenIdOf({ pool, id }: Call): string {
  const tokens = pool.tokens.list();
  if (tokens.some((token) => token.id === id)) return id;
  const named = tokens.filter(
    ({ name, revoked_at }) => name !== null && encodeURIComponent(name) === id && !revoked_at,
  );
  if (named.length > 1)
    throw new HttpError(
      400,
      `Several tokens have that name. Give one of their ids: ${named.map((token) => token.id).join(', ')}.`,
    );
  if (named[0]) return named[0].id;
  throw notFound(
    'token',
    id,
    tokens.map((token) => token.id),
    'tokens',
  );
}

async function revoke(call: Call): Promise<Revocation> {
  const { commands, tokens, ledger, links, log } = call.pool;
  const { strike } = await readJson(call.request, z.object({ strike: z.boolean().default(false) }));
  const id = tokenIdOf(call);
  const cancelled = commands.removeMember(id, strike, () => {
    tokens.revoke(id, strike);
    links.closeFor(id);
  });
  log.warn({ token: id, strike }, 'token revoked');
  const tainted = ledger.studyRecords().filter((study) => ledger.counted.struck(study.id) > 0);
  return {
    id,
    cancelled_studies: cancelled,
    struck_results: strike ? ledger.resultCountOf(id) : 0,
    studies_to_retry: tainted.map((study) => study.id),
  };
}

const whoami = ({ caller }: Call): Identity => ({
  version: VERSION,
  token: caller.id,
  role: caller.role,
});

export const tokenRoutes: Route[] = [
  { method: 'GET', path: '/whoami', roles: invitedRoles, answer: whoami },
  { method: 'POST', path: '/invites', roles: [], answer: invite },
  { method: 'GET', path: '/tokens', roles: [], answer: ({ pool }) => pool.tokens.list() },
  { method: 'POST', path: '/tokens/:id/revoke', roles: [], answer: revoke },
];
