// Who may do what. The ledger keeps only each token's hash.
import type { IncomingMessage } from 'node:http';
import type { Identity, InvitedRole, TokenRecord } from '#shared/api';
import { poolIdOf, randomId, randomToken } from '#shared/ids';
import type { Database } from '#shared/node/database';
import { sha256 } from '#shared/node/hash';
import type { Door } from './door.ts';
import { HttpError } from './http.ts';

const OWNER = 'owner';

export class Tokens {
  readonly #database: Database;
  readonly #ownerHash: string;
  readonly #poolId: string;
  readonly #door: Door;

  constructor(database: Database, ownerToken: string, door: Door) {
    this.#database = database;
    this.#ownerHash = sha256(ownerToken);
    this.#poolId = poolIdOf(ownerToken);
    this.#door = door;
  }

  /** Like every write, not durable until the next commit. */
  create(role: InvitedRole, name: string | null): { id: string; token: string } {
    const made = { id: randomId(), token: randomToken(this.#poolId) };
    this.#database.write(
      'INSERT INTO tokens (id, hash, role, name, created_at) VALUES (?, ?, ?, ?, ?)',
      ...[made.id, sha256(made.token), role, name, new Date().toISOString()],
    );
    return made;
  }

  list(): TokenRecord[] {
    const users = this.#database.all<{ id: string; agent: string }>(
      'SELECT DISTINCT token_id AS id, agent_name AS agent FROM attempts ORDER BY agent',
    );
    return this.#database
      .all<Omit<TokenRecord, 'agents'>>(
        'SELECT id, role, name, created_at, revoked_at, struck_at FROM tokens ORDER BY rowid',
      )
      .map((token) => ({
        ...token,
        agents: users.filter(({ id }) => id === token.id).map(({ agent }) => agent),
      }));
  }

  roleOf(id: string): Identity['role'] {
    if (id === OWNER) return OWNER;
    return this.#database.first<TokenRecord>('SELECT role FROM tokens WHERE id = ?', id)?.role ?? 'viewer';
  }

  revoke(id: string, strike: boolean): void {
    const now = new Date().toISOString();
    this.#database.write(
      'UPDATE tokens SET revoked_at = coalesce(revoked_at, ?), struck_at = coalesce(struck_at, ?) WHERE id = ?',
      ...[now, strike ? now : null, id],
    );
    this.#door.expel(id);
  }

  /** The id of the request's token. Throws unless that is the owner's, or has one of these roles. */
  authorize(request: IncomingMessage, roles: readonly InvitedRole[]): string {
    const hash = sha256(/^Bearer (\w+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '');
    const id = hash === this.#ownerHash ? OWNER : this.#invited(hash, roles);
    this.#door.admit(request.socket, id);
    return id;
  }

  #invited(hash: string, roles: readonly InvitedRole[]): string {
    const token = this.#database.first<TokenRecord>(
      'SELECT id, role, revoked_at FROM tokens WHERE hash = ?',
      hash,
    );
    if (!token || token.revoked_at) {
      const problem = token ? 'This token has been revoked.' : 'The coordinator does not know this token.';
      throw new HttpError(401, `${problem} Ask the pool's owner for an invite: "pairgrid invite".`);
    }
    if (roles.includes(token.role)) return token.id;
    const fix = roles[0]
      ? `Ask the pool's owner for another: "pairgrid invite --role ${roles[0]}".`
      : "Only the pool's owner may, on the coordinator's machine.";
    throw new HttpError(403, `This invite has the role ${token.role}, which may not do that. ${fix}`);
  }
}
