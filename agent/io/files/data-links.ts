// A study's data reaches each folder as hard links to the machine's one copy. A new file beside them is private,
// and a write through one is caught, because it would change what every later shard reads.
import type { Stats } from 'node:fs';
import { chmod, copyFile, link, utimes } from 'node:fs/promises';
import { RunFailure } from '../../core/run-failure.ts';

const WRITABLE = 0o222;

/** Read-only stops most writers. The zero time shows up the others, such as root. */
export async function seal(file: string, mode: number): Promise<void> {
  await chmod(file, mode & ~WRITABLE);
  await utimes(file, 0, 0);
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
  await link(from, to).catch(() => copyFile(from, to).then(() => utimes(to, 0, 0)));
}
