// Freezes a study's folder: its snapshot and its data, each named by content.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { timing } from '#shared/model/limits';
import type { About } from '#shared/model/study';
import { listTree, packTree, type TreeEntry } from '#shared/node/archive';
import { type Bytes, blobIdOf } from '#shared/node/blobs';
import { codeOf, InputError, messageOf } from '#shared/util/errors';
import { isSecret } from './not-code.ts';
import { type Exclusions, type Snapshot, takeSnapshot, totalBytes } from './snapshot.ts';

/** An archive that can be sent. It is read again then, and the coordinator refuses it if it has changed. */
export interface Archive {
  id: string;
  files: number;
  bytes: number;
  read(): Bytes;
}

export interface Frozen {
  snapshot: Snapshot & Archive;
  data: (Archive & { path: string })[];
  git: About['git'];
}

async function archiveOf(root: string, entries: TreeEntry[]): Promise<Archive> {
  const read = (): Bytes => packTree(root, entries);
  const files = entries.filter((entry) => !entry.isFolder).length;
  return { id: await blobIdOf(read()), files, bytes: totalBytes(entries), read };
}

async function dataArchive(root: string, path: string): Promise<Frozen['data'][number]> {
  const isShipped = (entry: TreeEntry): boolean =>
    !isSecret(entry.path) && !/(^|\/)(\.git|\.DS_Store)(\/|$)/.test(entry.path);
  return { path, ...(await archiveOf(root, (await listTree(root, path, 'follow')).filter(isShipped))) };
}

async function gitState(root: string, { entries }: Snapshot): Promise<About['git']> {
  const git = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('git', args, { cwd: root, timeout: timing.probeMs, maxBuffer: Infinity }))
      .stdout;
  try {
    const [commit, changed, untracked] = await Promise.all([
      git('rev-parse', 'HEAD'),
      git('diff-index', '--relative', '--numstat', '-z', 'HEAD'),
      git('ls-files', '--others', '--exclude-standard', '-z'),
    ]);
    const shipped = new Set(entries.map((entry) => entry.path));
    const edits = changed.split('\0').filter((line) => !line.startsWith('0\t0\t'));
    const paths = [...edits.map((line) => line.replace(/^\S+\t\S+\t/, '')), ...untracked.split('\0')];
    return { commit: commit.trim(), dirty: paths.some((path) => shipped.has(path)) };
  } catch {
    // No git, no repository or no commit.
    return undefined;
  }
}

/** `dataPaths` are relative to `root`. */
export async function freeze(
  root: string,
  dataPaths: readonly string[],
  excluded: Exclusions,
): Promise<Frozen> {
  try {
    const snapshot = takeSnapshot(root, excluded);
    const git = gitState(root, snapshot);
    const data: Frozen['data'] = [];
    for (const path of dataPaths) data.push(await dataArchive(root, path));
    return { snapshot: { ...snapshot, ...(await archiveOf(root, snapshot.entries)) }, data, git: await git };
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new InputError(`Cannot read the study's files (${messageOf(error)}). Mend or remove that file.`);
  }
}
