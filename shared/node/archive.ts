// Trees of files as tar streams. Equal trees give equal bytes, whatever their owner and their times.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract, type Pack, pack } from 'tar-stream';
import { staysInside } from '../model/code.ts';
import { codeOf } from '../util/errors.ts';
import type { Bytes } from './blobs.ts';

export interface TreeEntry {
  /** Relative, with `/` separators. */
  path: string;
  bytes: number;
  isFolder: boolean;
  /** The file that holds its content, if that is not at `path`. */
  from?: string;
  /** In place of that file's. */
  mode?: number;
}

export const fileOf = (root: string, { path, from }: TreeEntry): string => from ?? join(root, path);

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

/** What one side of a stream says when the other's fault tears it down. */
const ECHOES = ['ERR_STREAM_PREMATURE_CLOSE', 'ABORT_ERR'];

const EXECUTABLE = 0o755;
const PLAIN = 0o644;
export const modeLike = (mode: number): number => (mode & 0o100 ? EXECUTABLE : PLAIN);

/** With a code, as the system's own errors about a file have. */
const fileError = (message: string): Error => Object.assign(new Error(message), { code: 'EINVAL' });

async function* exactly(size: number, file: string): AsyncGenerator<Buffer> {
  let read = 0;
  for await (const chunk of createReadStream(file)) {
    read += chunk.length;
    if (read > size) break;
    yield chunk;
  }
  if (read !== size) throw fileError(`${file} changed while it was being read`);
}

async function addEntries(archive: Pack, root: string, entries: readonly TreeEntry[]): Promise<void> {
  for (const each of entries) {
    const { path: name, isFolder } = each;
    if (!staysInside(name)) throw fileError(`the name ${name} cannot be used on every system`);
    const { size, mode } = await stat(fileOf(root, each));
    const header = { name, mode: modeLike(each.mode ?? mode), mtime: new Date(0) };
    if (isFolder) {
      archive.entry({ ...header, type: 'directory' }, '');
      continue;
    }
    const entry = archive.entry({ ...header, size });
    await pipeline(exactly(size, fileOf(root, each)), entry);
  }
  archive.finalize();
}

/** An archive of exactly these entries, holding only plain files and folders. */
export async function* packTree(root: string, entries: readonly TreeEntry[]): AsyncGenerator<Uint8Array> {
  const archive = pack();
  addEntries(archive, root, entries).catch((error) => archive.destroy(error));
  yield* archive;
}

/** Makes only plain files and folders, and none outside `folder`. Reads `bytes` to their end. */
export async function unpackTree(
  bytes: Bytes,
  folder: string,
  afterFile?: (path: string, mode: number) => Promise<void>,
): Promise<void> {
  const archive = extract();
  // A write from an entry that has already been torn down would wait for ever, unless this ends it.
  const fault = new AbortController();
  const { signal } = fault;
  async function writeEntries(): Promise<void> {
    for await (const entry of archive) {
      const { name, type, mode = PLAIN } = entry.header;
      if (!staysInside(name) || (type !== 'file' && type !== 'directory')) {
        throw new Error(`The archive holds ${name}, which is not a plain file inside its folder.`);
      }
      const path = join(folder, name);
      await mkdir(type === 'file' ? dirname(path) : path, { recursive: true });
      signal.throwIfAborted();
      if (type === 'directory') {
        entry.resume();
        continue;
      }
      await pipeline(entry, createWriteStream(path, { mode: modeLike(mode) }), { signal });
      await afterFile?.(path, modeLike(mode));
    }
  }
  const faults: unknown[] = [];
  const watch = (side: Promise<void>): Promise<void> =>
    side.catch((error) => {
      faults.push(error);
      fault.abort();
    });
  await Promise.all([watch(pipeline(bytes, archive)), watch(writeEntries())]);
  if (faults.length > 0) throw faults.find((error) => !ECHOES.includes(codeOf(error) ?? '')) ?? faults[0];
}

/** An archive's files. Each one's `content` can be read only until the next is asked for. */
export async function* archivedFiles(
  bytes: Bytes,
): AsyncGenerator<{ path: string; bytes: number; content: AsyncIterable<Uint8Array> }> {
  const archive = extract();
  // A fault reaches the reader through the archive, which this destroys.
  pipeline(bytes, archive).catch(() => {});
  for await (const entry of archive) {
    const { name: path, type, size = 0 } = entry.header;
    if (type === 'file') yield { path, bytes: size, content: entry };
    entry.resume();
  }
}
