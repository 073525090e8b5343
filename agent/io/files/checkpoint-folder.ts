// PAIRGRID_CHECKPOINT: a slot's folder that follows a stopped shard to its next attempt.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listTree, packTree, unpackTree } from '#shared/node/archive';
import type { Bytes } from '#shared/node/blobs';
import { throughOutages } from '#shared/node/outages';
import { Listings } from './listings.ts';

/** Makes each checkpoint a blob of its own, so that deleting one never takes another shard's. */
const MARK = '.pairgrid-attempt';

export class CheckpointFolder {
  readonly path: string;
  readonly #listings = new Listings();

  constructor(path: string) {
    this.path = path;
  }

  /** Undefined if the folder is gone. */
  #count(): number | undefined {
    try {
      return this.#listings.namesIn(this.path).length;
    } catch {
      return undefined;
    }
  }

  async clear(): Promise<void> {
    if (this.#count() === 0) return;
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
    await mkdir(this.path, { recursive: true });
  }

  async restore(read: () => Bytes, signal: AbortSignal): Promise<void> {
    await throughOutages(
      async () => {
        await this.clear();
        await unpackTree(read(), this.path);
      },
      { signal },
    );
    await rm(join(this.path, MARK), { force: true });
  }

  isEmpty(): boolean {
    return !this.#count();
  }

  /** Undefined if the shard has saved nothing. */
  async pack(attemptId: string): Promise<Bytes | undefined> {
    if (this.isEmpty()) return undefined;
    await writeFile(join(this.path, MARK), attemptId);
    return packTree(this.path, await listTree(this.path, '', 'skip'));
  }
}
