// Blobs: byte streams named by their content. No function here holds more than a chunk in memory.
import { createHash } from 'node:crypto';
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  type ReadStream,
  readdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../errors.ts';
import { randomId } from '../ids.ts';
import { limits } from '../limits.ts';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A blob's id is the hash of its pieces' hashes, so that a piece can be checked without the rest. */
export class BlobHasher {
  readonly #pieces = createHash('sha256');
  #piece = createHash('sha256');
  #filled = 0;

  /** Passes the bytes on, hashing them. */
  async *tap(bytes: Bytes): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      this.update(chunk);
      yield chunk;
    }
  }

  update(chunk: Uint8Array): void {
    for (let rest = chunk; rest.length > 0; ) {
      const part = rest.subarray(0, limits.blobPieceBytes - this.#filled);
      this.#piece.update(part);
      this.#filled += part.length;
      rest = rest.subarray(part.length);
      if (this.#filled === limits.blobPieceBytes) this.#endPiece();
    }
  }

  #endPiece(): void {
    this.#pieces.update(this.#piece.digest());
    this.#piece = createHash('sha256');
    this.#filled = 0;
  }

  id(): string {
    if (this.#filled > 0) this.#endPiece();
    return this.#pieces.digest('hex');
  }
}

export async function blobIdOf(bytes: Bytes): Promise<string> {
  const hasher = new BlobHasher();
  for await (const chunk of bytes) hasher.update(chunk);
  return hasher.id();
}

/** A folder of blobs, used by one process. */
export class BlobStore {
  readonly #folder: string;
  readonly #incoming: string;

  constructor(folder: string) {
    this.#folder = folder;
    this.#incoming = join(folder, 'incoming');
  }

  /** Removes what a process that died was still writing. */
  sweep(): void {
    rmSync(this.#incoming, { recursive: true, force: true });
  }

  has(id: string): boolean {
    return statSync(join(this.#folder, id), { throwIfNoEntry: false })?.isFile() ?? false;
  }

  delete(id: string): void {
    // What cannot be removed only takes room.
    rm(join(this.#folder, id), { force: true }).catch(() => {});
  }

  deleteOlderThan(ms: number): void {
    for (const name of existsSync(this.#folder) ? readdirSync(this.#folder) : [])
      if (this.has(name) && Date.now() - statSync(join(this.#folder, name)).mtimeMs > ms) this.delete(name);
  }

  sizeOf(id: string): number {
    return statSync(join(this.#folder, id)).size;
  }

  /** A range includes its `end`. */
  read(id: string, range?: { start: number; end: number }): ReadStream {
    return createReadStream(join(this.#folder, id), range);
  }

  /** Resolves with the id once the blob is synced. Keeps nothing if that differs from `expectedId`. */
  async write(bytes: Bytes, expectedId?: string): Promise<string> {
    mkdirSync(this.#incoming, { recursive: true, mode: 0o700 });
    const partial = join(this.#incoming, randomId());
    try {
      const hasher = new BlobHasher();
      await pipeline(hasher.tap(bytes), createWriteStream(partial, { mode: 0o600, flush: true }));
      const id = hasher.id();
      if (expectedId !== undefined && id !== expectedId) {
        throw new InputError(
          'The files changed while they were being sent. Try again once nothing is writing to them.',
        );
      }
      await rename(partial, join(this.#folder, id));
      await this.#syncFolder();
      return id;
    } finally {
      await rm(partial, { force: true });
    }
  }

  async #syncFolder(): Promise<void> {
    if (process.platform === 'win32') return;
    const folder = await open(this.#folder);
    await folder.sync().finally(() => folder.close());
  }
}
