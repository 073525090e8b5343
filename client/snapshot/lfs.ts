// A Git LFS pointer stands for a file, and is never shipped in its place.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileOf, type TreeEntry } from '#shared/node/archive';
import { InputError } from '#shared/util/errors';
import { askGit } from './git.ts';

const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const POINTER_BYTES = { least: 120, most: 1024 };

/** Empty outside a repository. */
function storeOf(folder: string, env?: Record<string, string>): string[] {
  const gitDir = askGit(folder, ['rev-parse', '--git-common-dir'], { env });
  if (gitDir === undefined) return [];
  return [resolve(folder, gitDir, askGit(folder, ['config', 'lfs.storage'], { env }) ?? 'lfs', 'objects')];
}

/** Each pointer with the content that git has for it here. `commit` says where the files are not the working tree's. */
export function withLfsContent(
  root: string,
  entries: readonly TreeEntry[],
  commit?: { ref: string; gitDirs: string[] },
): TreeEntry[] {
  const stores = new Map<string, string[]>();
  function storesFor(path: string): string[] {
    const folder = commit ? root : dirname(realpathSync(join(root, path)));
    const found =
      stores.get(folder) ??
      commit?.gitDirs.flatMap((gitDir) => storeOf(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root })) ??
      storeOf(folder);
    stores.set(folder, found);
    return found;
  }
  return entries.map((entry) => {
    if (entry.bytes < POINTER_BYTES.least || entry.bytes > POINTER_BYTES.most) return entry;
    const [, id, size] = POINTER.exec(readFileSync(fileOf(root, entry), 'latin1')) ?? [];
    if (!id) return entry;
    const bytes = Number(size);
    const from = storesFor(entry.path)
      .map((store) => join(store, id.slice(0, 2), id.slice(2, 4), id))
      .find((file) => statSync(file, { throwIfNoEntry: false })?.size === bytes);
    if (from) return { ...entry, from, bytes, mode: statSync(fileOf(root, entry)).mode };
    const [where, fetch] = commit ? [` in ${commit.ref}`, `fetch origin ${commit.ref}`] : ['', 'pull'];
    throw new InputError(
      `${entry.path}${where} is a Git LFS pointer, and this machine lacks the file itself. Get it with "git lfs ${fetch}", or if nothing reads it, do not ship it.`,
    );
  });
}
