// Snapshots and data, unpacked once for all the agents of this machine.

import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { randomId } from '#shared/model/ids';
import { unpackTree } from '#shared/node/archive';
import type { Bytes } from '#shared/node/blobs';
import { waitForLock } from '#shared/node/database';
import { makePrivateFolder } from '#shared/node/home';
import { throughOutages } from '#shared/node/outages';
import { seal, sealedTimeMs } from './data-links.ts';

/** Waits until no other holds the lock at `path`. */
export async function withLock(path: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  const lock = await waitForLock(path, signal);
  await work().finally(lock.release);
}

type Download = (id: string, signal: AbortSignal) => Bytes;

export class ArchiveCache {
  readonly folder: string;
  readonly #download: Download;

  /** Call it when an entry has come or gone. */
  readonly noteChange: () => void;

  constructor(folder: string, download: Download, onChange: () => void = () => {}) {
    this.noteChange = onChange;
    this.folder = folder;
    this.#download = download;
  }

  folderOf(id: string, kind: 'snapshot' | 'data'): string {
    return join(this.folder, `${kind}-${id}`);
  }

  /** The folder that holds the archive's files. It appears only once they are whole and checked. */
  async unpacked(id: string, kind: 'snapshot' | 'data', signal: AbortSignal): Promise<string> {
    const folder = this.folderOf(id, kind);
    if (existsSync(folder)) return folder;
    makePrivateFolder(this.folder);
    await withLock(`${folder}.lock`, signal, async () => {
      if (!existsSync(folder)) await throughOutages(() => this.#fetch(id, kind, folder, signal), { signal });
    });
    return folder;
  }

  /** Forgets data that a shard has written to, so that the next attempt fetches it again. */
  async evictData(id: string): Promise<void> {
    const folder = this.folderOf(id, 'data');
    const doomed = `${folder}.${randomId()}`;
    // Another slot may have got there first.
    await rename(folder, doomed).catch(() => {});
    await rm(doomed, { recursive: true, force: true });
  }

  async #fetch(id: string, kind: 'snapshot' | 'data', folder: string, signal: AbortSignal): Promise<void> {
    const partial = `${folder}.partial`;
    const clear = (): Promise<void> => rm(partial, { recursive: true, force: true, maxRetries: 3 });
    try {
      await clear();
      await mkdir(partial);
      const sealFile = (file: string, mode: number): Promise<void> => seal(file, mode, sealedTimeMs(id));
      await unpackTree(this.#download(id, signal), partial, kind === 'data' ? sealFile : undefined);
      await rename(partial, folder);
      this.noteChange();
    } finally {
      await clear();
    }
  }
}
