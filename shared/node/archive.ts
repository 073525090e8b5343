// Trees of files as tar streams. Equal trees give equal bytes, whatever their owner and their times.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Pack } from 'tar/pack';
import { Unpack } from 'tar/unpack';
import { KiB } from '../limits.ts';
import type { Bytes } from './blobs.ts';

export interface TreeEntry {
  /** Relative, with `/` separators. */
  path: string;
  bytes: number;
  isFolder: boolean;
}

/** What is at `path` and under it, sorted. A link is read as its target, or else passed over. */
export async function listTree(
  root: string,
  path: string,
  links: 'follow' | 'skip',
  above: string[] = [],
): Promise<TreeEntry[]> {
  const info = await stat(join(root, path));
  if (!info.isDirectory()) return info.isFile() ? [{ path, bytes: info.size, isFolder: false }] : [];
  const real = await realpath(join(root, path));
  // A link to a folder above it would make the tree endless.
  if (above.includes(real)) return [];
  const lists: TreeEntry[][] = path ? [[{ path, bytes: 0, isFolder: true }]] : [];
  const children = await readdir(real, { withFileTypes: true });
  for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (child.isSymbolicLink() && links === 'skip') continue;
    lists.push(await listTree(root, path ? `${path}/${child.name}` : child.name, links, [...above, real]));
  }
  return lists.flat();
}

/** With nothing remembered, a hard link is packed as a file of its own. */
class NoLinks extends Map<never, string> {
  override get(): undefined {
    return undefined;
  }
}

/** An archive of exactly these entries, holding only plain files and folders. */
export async function* packTree(root: string, entries: readonly TreeEntry[]): AsyncGenerator<Uint8Array> {
  const pack = new Pack({
    cwd: root,
    portable: true,
    noMtime: true,
    noDirRecurse: true,
    follow: true,
    strict: true,
    maxReadSize: 256 * KiB,
    linkCache: new NoLinks(),
  });
  for (const { path } of entries) pack.add(path);
  yield* pack.end() as AsyncIterable<Uint8Array>;
}

/** Makes only plain files and folders, and none outside `folder`, which must exist. */
export async function unpackTree(bytes: Bytes, folder: string): Promise<void> {
  const unpack = new Unpack({
    cwd: folder,
    strict: true,
    preserveOwner: false,
    filter: (_path, entry) => 'type' in entry && ['File', 'Directory'].includes(entry.type),
  });
  await pipeline(bytes, unpack as NodeJS.WritableStream);
}
