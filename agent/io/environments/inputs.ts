// The state of one of a study's `inputs`. A small one is known by its content, so that copies on two machines agree.
// A large one is known by its files' names, sizes and times, since reading it all would take hours.
import { createHash, type Hash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { limits } from '#shared/model/limits';
import { pagesOf } from '#shared/util/pages';

/** These change when the files are merely used. */
const BOOKKEEPING = ['.git', '__pycache__', '.DS_Store'];
const LOOKS_AT_ONCE = 256;

export interface InputState {
  digest: string;
  /** Changes with any write on this machine, and spares reading the content again while it does not. */
  stamp: string;
}

async function* filesUnder(
  root: string,
  path: string,
  info: Stats,
  above: string[],
): AsyncGenerator<[string, Stats]> {
  if (info.isFile()) yield [path, info];
  const identity = `${info.dev} ${info.ino}`;
  // A link to a folder above it would make the tree endless.
  if (!info.isDirectory() || above.includes(identity)) return;
  // What this user may not read, such as lost+found, no shard can read either.
  const listing = readdir(join(root, path)).catch((error) => (path ? [] : Promise.reject(error)));
  const names = (await listing).filter((name) => !BOOKKEEPING.includes(name)).sort();
  for (const page of pagesOf(names, LOOKS_AT_ONCE)) {
    const infos = await Promise.all(page.map((name) => stat(join(root, path, name)).catch(() => undefined)));
    for (const [index, child] of infos.entries())
      if (child) yield* filesUnder(root, `${path}/${page[index]}`, child, [...above, identity]);
  }
}

async function hashContent(root: string, files: readonly [string, Stats][]): Promise<Hash> {
  const hash = createHash('sha256');
  for (const [path, { size }] of files) {
    hash.update(`${path}\0${size}\0`);
    for await (const chunk of createReadStream(root + path)) hash.update(chunk);
  }
  return hash;
}

/** Throws if it cannot be read. */
export async function inputState(
  written: string,
  earlier?: InputState,
  { hashedBytes = limits.hashedInputBytes as number, only = /(?:)/ } = {},
): Promise<InputState> {
  const root = written.replace(/^~(?=\/|$)/, homedir);
  const [listing, local] = [createHash('sha256'), createHash('sha256')];
  const small: [string, Stats][] = [];
  let bytes = 0;
  for await (const [path, info] of filesUnder(root, '', await stat(root), [])) {
    if (path && !only.test(path)) continue;
    // In whole seconds, which is all that some ways of copying keep.
    listing.update(`${path}\0${info.size}\0${Math.floor(info.mtimeMs / 1000)}\0`);
    local.update(`${path}\0${info.size}\0${info.ctimeMs}\0${info.ino}\0`);
    // Opening a file costs about as much as reading this much of it.
    bytes += Math.max(info.size, 32 * 1024);
    if (bytes <= hashedBytes) small.push([path, info]);
  }
  const stamp = local.digest('hex');
  if (stamp === earlier?.stamp) return earlier;
  const hash = bytes <= hashedBytes ? await hashContent(root, small) : listing;
  return { digest: hash.digest('hex').slice(0, 16), stamp };
}
