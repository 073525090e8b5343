// Named invites for the agents that `deploy` starts. They are kept, so that a second run uses the same ones.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { poolIdOf } from '#shared/model/ids';
import { safeSegment } from '#shared/node/folders';
import { sha256 } from '#shared/node/hash';
import { makePrivateFolder, pairgridHome, writePrivateFile } from '#shared/node/home';
import { PoolClient } from '#shared/node/pool-client';
import { requestJson } from '#shared/node/request';
import { InputError } from '#shared/util/errors';
import type { Identity } from '#shared/wire/api';
import { formatInvite, type Invite, parseInvite } from '#shared/wire/invite';
import { ownInvite } from './find-pool.ts';

export const deployFolder = (pool: Invite): string => join(pairgridHome(), 'deploy', poolIdOf(pool.token));

const whoHolds = (invite: Invite): Promise<Identity> => requestJson(invite, 'GET', '/whoami');

async function namedInvite(owner: Invite, name: string): Promise<Invite> {
  const client = new PoolClient(owner);
  const folder = join(deployFolder(owner), 'invites');
  const file = join(folder, `${safeSegment(name)}-${sha256(name).slice(0, 8)}`);
  const [id, url = '', server] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  const [tokens, { address }] = await Promise.all([client.tokens(), client.status()]);
  const kept = tokens.some((token) => token.id === id && !token.revoked_at) ? parseInvite(url) : undefined;
  const serverNow = `${address} ${owner.fingerprint}`;
  if (kept && server === serverNow) return kept;

  const made = await client.invite('agent', name);
  // A pool that has moved: only its new address was wanted, since an agent may be at work under the old token.
  if (kept) await client.revoke(made.id, false);
  const invite = { ...parseInvite(made.url), ...(kept && { token: kept.token }) };
  makePrivateFolder(folder);
  writePrivateFile(file, [kept ? id : made.id, formatInvite(invite), serverNow].join('\n'));
  return invite;
}

/** Gives the invite for the agents of a name. The owner's own token is never handed out. */
export async function inviteSource(
  pool: Invite,
  isChosen: boolean,
): Promise<(name: string) => Promise<Invite>> {
  const own = ownInvite();
  const holder = !isChosen && own && poolIdOf(own.token) === poolIdOf(pool.token) ? own : pool;
  const { role } = await whoHolds(holder);
  if (role === 'viewer')
    throw new InputError(
      'A viewer\'s invite lets no agent join. Give --invite the URL that "pairgrid invite" prints on the coordinator\'s machine.',
    );
  return async (name) => (role === 'owner' ? namedInvite(holder, name) : holder);
}
