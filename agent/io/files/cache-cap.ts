// Keeps the cache within its owner's limit, by removing what was used longest ago and is not in use.
import { lstat, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Lock, tryLock, waitForLock } from '#shared/node/database';
import { makePrivateFolder } from '#shared/node/home';
import { isSealed } from './data-links.ts';

const useFile = (entry: string): string => `${entry}.use`;

/** Keeps every agent of this machine from removing the entries, which need not exist yet. */
export async function holdEntries(entries: readonly string[], signal: AbortSignal): Promise<Lock> {
  const locks: Lock[] = [];
  const release = (): void => {
    for (const lock of locks.splice(0)) lock.release();
  };
  try {
    for (const entry of entries) {
      makePrivateFolder(dirname(entry));
      locks.push(await waitForLock(useFile(entry), signal, 'shared'));
      await utimes(useFile(entry), new Date(), new Date());
    }
    return { release };
  } catch (error) {
    release();
    throw error;
  }
}

/** `borrows` leaves out the links to data, which the cache's own copy accounts for. */
async function bytesUnder(path: string, borrows: boolean): Promise<number> {
  const info = await lstat(path).catch(() => undefined);
  if (!info?.isDirectory()) return !info || (borrows && isSealed(info) && info.nlink > 1) ? 0 : info.size;
  let bytes = 0;
  for (const name of await readdir(path).catch(() => []))
    bytes += await bytesUnder(join(path, name), borrows);
  return bytes;
}

interface Entry {
  path: string;
  bytes: number;
  usedAtMs: number;
}

async function entriesIn(folder: string, borrows: boolean): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const child of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (!child.isDirectory()) continue;
    const path = join(folder, child.name);
    const used = await stat(useFile(ownerOf(path))).catch(() => undefined);
    // A packed copy is kept only to serve others, so it goes first.
    const usedAtMs = child.name.startsWith('blob-') ? 0 : (used?.mtimeMs ?? 0);
    entries.push({ path, bytes: await bytesUnder(path, borrows), usedAtMs });
  }
  return entries;
}

/** A folder that is half fetched or half removed goes by the entry that it is named after. */
const ownerOf = (path: string): string => path.replace(/\.\w+$/, '');

async function evict({ path }: Entry): Promise<boolean> {
  const lock = tryLock(useFile(ownerOf(path)));
  if (!lock) return false;
  try {
    // Renamed first, so that a half-removed folder is never taken for a whole one.
    const doomed = path === ownerOf(path) ? `${path}.evicted` : path;
    if (doomed !== path) await rm(doomed, { recursive: true, force: true }).then(() => rename(path, doomed));
    await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
    return true;
  } catch {
    return false;
  } finally {
    lock.release();
  }
}

/** Resolves with the bytes that remain, which exceed `mostBytes` only if all of them are in use. */
export async function trimCache(
  folders: { archives: string; projects: string },
  mostBytes: number,
): Promise<number> {
  const entries = [
    ...(await entriesIn(folders.projects, true)),
    ...(await entriesIn(folders.archives, false)),
  ];
  let bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  let freed = false;
  for (const entry of entries.sort((a, b) => a.usedAtMs - b.usedAtMs)) {
    if (bytes <= mostBytes || !(await evict(entry))) continue;
    bytes -= entry.bytes;
    freed = true;
  }
  // Data that a project still links to has only changed hands.
  return freed ? trimCache(folders, mostBytes) : bytes;
}
