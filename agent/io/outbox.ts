// What an agent keeps on disk: who it is, and the outcomes that the coordinator has not acknowledged.
import { join } from 'node:path';
import { decodeFrame, encode } from '#shared/codec';
import { messageOf } from '#shared/errors';
import { randomSecret } from '#shared/ids';
import { Database, type Lock, tryLock } from '#shared/node/database';
import { makePrivateFolder } from '#shared/node/home';
import type { Logger } from '#shared/node/log';
import { type Outcome, outcomeSchema } from '#shared/shard';

const migrations = [
  `CREATE TABLE identity (secret TEXT NOT NULL);
   CREATE TABLE outcomes (attempt_id TEXT PRIMARY KEY, outcome TEXT NOT NULL)`,
];

/** The first numbered folder that no running agent holds. A restarted agent so takes over from a dead one. */
export function claimFolder(parent: string): { folder: string; number: number; lock: Lock } {
  for (let number = 1; ; number++) {
    const folder = join(parent, String(number));
    makePrivateFolder(folder);
    const lock = tryLock(join(folder, 'lock'));
    if (lock) return { folder, number, lock };
  }
}

export class Outbox {
  readonly secret: string;
  readonly #database: Database;
  readonly #log: Logger;
  #commitIsDue = false;

  constructor(folder: string, log: Logger) {
    this.#log = log;
    this.#database = new Database(join(folder, 'outbox.sqlite'), migrations);
    const known = this.#database.first<{ secret: string }>('SELECT secret FROM identity');
    this.secret = known?.secret ?? randomSecret();
    if (!known) this.#write('INSERT INTO identity VALUES (?)', this.secret);
  }

  saved(): Map<string, Outcome> {
    const rows = this.#database.all<{ attempt_id: string; outcome: string }>('SELECT * FROM outcomes');
    return new Map(
      rows.flatMap((row) =>
        decodeFrame(Buffer.from(row.outcome, 'base64'), outcomeSchema).map(
          (outcome) => [row.attempt_id, outcome] as const,
        ),
      ),
    );
  }

  save(attemptId: string, outcome: Outcome): void {
    this.#write(
      'INSERT OR REPLACE INTO outcomes VALUES (?, ?)',
      attemptId,
      encode(outcome).toString('base64'),
    );
  }

  drop(attemptId: string): void {
    this.#write('DELETE FROM outcomes WHERE attempt_id = ?', attemptId);
  }

  #write(sql: string, ...parameters: string[]): void {
    this.#attempt(() => this.#database.write(sql, ...parameters));
    if (this.#commitIsDue) return;
    this.#commitIsDue = true;
    setImmediate(() => this.#commit());
  }

  #commit(): void {
    this.#commitIsDue = false;
    this.#attempt(() => this.#database.commit());
  }

  /** The outcome is in memory too, so a full disk need not stop it reaching the coordinator. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#database.rollBack();
      this.#log.warn({ reason: messageOf(error) }, 'cannot keep outcomes on disk; check its free space');
    }
  }

  close(): void {
    this.#commit();
    this.#database.close();
  }
}
