// A study's data reaches each folder as hard links to the machine's one copy. A new file beside them is private,
// and a write through one is caught, because it would change what every later shard reads.
import type { Stats } from 'node:fs';
import { chmod, copyFile, link, stat, utimes } from 'node:fs/promises';
import { RunFailure } from '../../core/run-failure.ts';

const WRITABLE = 0o222;
/** Zip files hold no time before 1980. */
const EARLIEST_MS = Date.UTC(1985, 0);

/**
 * The time of an archive's files. Libraries such as Hugging Face's `datasets` key their caches on it, so it follows
 * the content. It is before 2020, so no write can give it, and in even seconds, which every file system holds.
 */
export const sealedTimeMs = (archive: string): number =>
  EARLIEST_MS + 2000 * (Number.parseInt(archive.slice(0, 8), 16) % 2 ** 29);

const setTime = (file: string, ms: number): Promise<void> => utimes(file, ms / 1000, ms / 1000);

/** Read-only stops most writers. The fixed time shows up the others, such as root. */
export async function seal(file: string, mode: number, timeMs: number): Promise<void> {
  await chmod(file, mode & ~WRITABLE);
  await setTime(file, timeMs);
}

/** Version 0.1.0 sealed all data at time zero. */
export async function updateSeal(file: string, timeMs: number): Promise<void> {
  if ((await stat(file)).mtimeMs === 0) await setTime(file, timeMs);
}

export const isSealed = (info: Stats): boolean => info.isFile() && (info.mode & WRITABLE) === 0;

export class DataChanged extends RunFailure {
  constructor(path: string) {
    super(
      'error',
      `${path} was overwritten, and "data" is read-only. Write new files instead, or to PAIRGRID_OUTPUT.`,
    );
  }
}

/** Where the file system has no hard links, a sealed copy does as well. */
export async function linkSealed(from: string, to: string): Promise<void> {
  await link(from, to).catch(async () => {
    await copyFile(from, to);
    await setTime(to, (await stat(from)).mtimeMs);
  });
}
