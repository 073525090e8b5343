// A slot's own copy of a study's files. It is put back after each shard, so that no shard sees another's
// checkpoint, and two that run at once never write to one file.

import { constants, type Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { join, normalize, sep } from 'node:path';
import { limits } from '#shared/limits';
import { isEnvironment } from '#shared/node/environments';
import { DataChanged, isSealed, linkSealed } from './data-links.ts';

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });

const fingerprint = (info: Stats): string =>
  info.isDirectory() ? 'folder' : `${info.ino} ${info.size} ${info.mtimeMs} ${info.mode}`;

export class WorkingFolder {
  /** Where the code runs. */
  readonly path: string;
  /** PAIRGRID_OUTPUT */
  readonly output: string;
  readonly #source: string;
  readonly #dataPaths: readonly string[];
  readonly #dataFiles = new Set<string>();
  /** By relative path, how each entry looked when it was copied. Parents come before their children. */
  readonly #copied = new Map<string, string>();
  /** What the code made as it loaded, and may count on in every shard. */
  readonly #loaded = new Set<string>();

  constructor(root: string, source: string, dataPaths: readonly string[]) {
    this.#dataPaths = dataPaths.map(normalize);
    this.#source = source;
    this.path = join(root, 'code');
    this.output = join(root, 'output');
  }

  async create(): Promise<void> {
    await mkdir(this.output, { recursive: true });
    await this.#copy('');
  }

  async #copy(relative: string): Promise<void> {
    const from = join(this.#source, relative);
    const to = join(this.path, relative);
    const info = await lstat(from);
    const isData = isSealed(info) && this.#dataPaths.some((path) => (relative + sep).startsWith(path + sep));
    if (isData) this.#dataFiles.add(relative);
    // The large things that a setup makes are shared rather than copied.
    const shared = info.isDirectory()
      ? relative !== '' && isEnvironment(from)
      : !info.isFile() || info.size > limits.snapshotBytes;
    if (isData) await linkSealed(from, to);
    // On Windows only a junction needs no privilege. Other systems ignore the type.
    else if (shared) await symlink(from, to, info.isDirectory() ? 'junction' : undefined);
    else if (info.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE);
    else await mkdir(to);
    this.#copied.set(relative, fingerprint(await lstat(to)));
    if (info.isDirectory() && !shared)
      for (const name of await readdir(from)) await this.#copy(join(relative, name));
  }

  /** Throws if this or any other shard has written to the machine's copy of the data. */
  async checkData(): Promise<void> {
    for (const relative of this.#dataFiles) {
      if ((await lstat(join(this.#source, relative))).mtimeMs !== 0) throw new DataChanged(relative);
    }
  }

  /** Visits every entry. `visit` says whether to go on into it. */
  async #walk(visit: (relative: string, info: Stats) => Promise<boolean>, relative = ''): Promise<void> {
    const info = await lstat(join(this.path, relative));
    if (!(await visit(relative, info)) || !info.isDirectory()) return;
    for (const name of await readdir(join(this.path, relative)))
      await this.#walk(visit, join(relative, name));
  }

  /** Call it once a warm process has loaded its code. */
  async keepWhatLoadingMade(): Promise<void> {
    await this.#walk(async (relative, info) => {
      if (this.#copied.get(relative) !== fingerprint(info)) this.#loaded.add(relative);
      return true;
    });
  }

  async restore(): Promise<void> {
    const intact = new Set<string>();
    await this.#walk(async (relative, info) => {
      if (this.#loaded.has(relative) || this.#copied.get(relative) === fingerprint(info))
        intact.add(relative);
      else await remove(join(this.path, relative));
      return intact.has(relative);
    });
    for (const relative of [...this.#copied.keys()].filter((path) => !intact.has(path))) {
      // It may have come back with its parent.
      if (!(await lstat(join(this.path, relative)).catch(() => undefined))) await this.#copy(relative);
    }
    for (const name of await readdir(this.output)) await remove(join(this.output, name));
  }
}
