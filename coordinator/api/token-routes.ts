// The owner's alone.
import { z } from 'zod';
import { type Invitation, invitedRoles, type Revocation } from '#shared/api';
import { formatInvite } from '#shared/invite';
import { nameSchema } from '#shared/study';
import { readJson } from '../io/http.ts';
import { type Call, notFound, type Route } from './route.ts';

async function invite({ pool, request }: Call): Promise<Invitation> {
  const { role, name = null } = await readJson(
    request,
    z.object({ role: z.enum(invitedRoles), name: nameSchema.optional() }),
  );
  const { id, token } = pool.supervisor.commit(() => pool.tokens.create(role, name));
  return { id, role, url: formatInvite({ ...pool.contact, token }) };
}

async function revoke({ pool, request, id }: Call): Promise<Revocation> {
  const { supervisor, tokens, ledger, links, log } = pool;
  const { strike } = await readJson(request, z.object({ strike: z.boolean().default(false) }));
  const ids = tokens.list().map((token) => token.id);
  if (!ids.includes(id)) throw notFound('token', id, ids, 'tokens');
  supervisor.commit(() => {
    tokens.revoke(id, strike);
    links.closeFor(id);
    if (strike) supervisor.dispatcher.dropStruckResults();
  });
  log.warn({ token: id, strike }, 'token revoked');
  const tainted = ledger.studyRecords().filter((study) => ledger.struckCount(study.id) > 0);
  return {
    id,
    struck_results: strike ? ledger.resultCountOf(id) : 0,
    studies_to_retry: tainted.map((study) => study.id),
  };
}

export const tokenRoutes: Route[] = [
  { method: 'POST', path: '/invites', roles: [], answer: invite },
  { method: 'GET', path: '/tokens', roles: [], answer: ({ pool }) => pool.tokens.list() },
  { method: 'POST', path: '/tokens/:id/revoke', roles: [], answer: revoke },
];
