// Who may do what. The ledger keeps only each token's hash.
import type { IncomingMessage } from 'node:http';
import type { InvitedRole, Role } from '#shared/api';
import { randomId, randomSecret } from '#shared/ids';
import type { Database } from '#shared/node/database';
import { sha256 } from '#shared/node/hash';
import { HttpError } from './http.ts';

export interface Caller {
  tokenId: string;
  role: Role;
}

export class Tokens {
  readonly #database: Database;
  readonly #ownerHash: string;

  constructor(database: Database, ownerToken: string) {
    this.#database = database;
    this.#ownerHash = sha256(ownerToken);
  }

  /** Makes a token. It is not durable until the next commit. */
  create(role: InvitedRole): string {
    const token = randomSecret();
    this.#database.write(
      'INSERT INTO tokens (id, hash, role, created_at) VALUES (?, ?, ?, ?)',
      ...[randomId(), sha256(token), role, new Date().toISOString()],
    );
    return token;
  }

  /** Throws unless the request carries the owner's token, or one with one of these roles. */
  authorize(request: IncomingMessage, roles: readonly InvitedRole[]): Caller {
    const hash = sha256(/^Bearer (\w+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '');
    if (hash === this.#ownerHash) return { tokenId: 'owner', role: 'owner' };
    const [caller] = this.#database.all<{ tokenId: string; role: InvitedRole }>(
      'SELECT id AS tokenId, role FROM tokens WHERE hash = ?',
      hash,
    );
    if (!caller) {
      throw new HttpError(
        401,
        'The coordinator does not know this token. Ask its owner for an invite: "pairgrid invite".',
      );
    }
    if (roles.includes(caller.role)) return caller;
    const fix = roles[0]
      ? `Ask the pool's owner for another: "pairgrid invite --role ${roles[0]}".`
      : "Only the pool's owner may, on the coordinator's machine.";
    throw new HttpError(403, `This invite has the role ${caller.role}, which may not do that. ${fix}`);
  }
}
