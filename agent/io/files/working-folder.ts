// A slot's own copy of a study's files. It is put back after each shard, so that no shard sees another's
// checkpoint, and two that run at once never write to one file.

import { constants, lstatSync, type Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { join, normalize, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { limits } from '#shared/model/limits';
import { isEnvironment } from '#shared/node/environments';
import { DataChanged, isSealed, linkSealed } from './data-links.ts';
import { Listings } from './listings.ts';

/** A look at a file costs ten times as much through the thread pool, so looks are synchronous and take turns. */
const ENTRIES_PER_TURN = 500;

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
  readonly #listings = new Listings();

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
    let looks = 0;
    for (const relative of this.#dataFiles) {
      if (++looks % ENTRIES_PER_TURN === 0) await nextTurn();
      if (lstatSync(join(this.#source, relative)).mtimeMs !== 0) throw new DataChanged(relative);
    }
  }

  /** Visits every entry, parents first. `visit` says whether to go on into it. */
  async #walk(visit: (relative: string, info: Stats) => boolean): Promise<void> {
    const entries = [''];
    for (const [index, relative] of entries.entries()) {
      if (index % ENTRIES_PER_TURN === ENTRIES_PER_TURN - 1) await nextTurn();
      const path = relative ? this.path + sep + relative : this.path;
      const info = lstatSync(path);
      if (!visit(relative, info) || !info.isDirectory()) continue;
      for (const name of this.#listings.namesIn(path, info))
        entries.push(relative ? relative + sep + name : name);
    }
  }

  /** Call it once a warm process has loaded its code. */
  async keepWhatLoadingMade(): Promise<void> {
    await this.#walk((relative, info) => {
      if (this.#copied.get(relative) !== fingerprint(info)) this.#loaded.add(relative);
      return true;
    });
  }

  hasOutput = (): boolean => this.#listings.namesIn(this.output).length > 0;

  async restore(): Promise<void> {
    for (const name of this.#listings.namesIn(this.output)) await remove(join(this.output, name));
    const intact = new Set<string>();
    const changed: string[] = [];
    await this.#walk((relative, info) => {
      if (this.#loaded.has(relative) || this.#copied.get(relative) === fingerprint(info))
        intact.add(relative);
      else changed.push(relative);
      return intact.has(relative);
    });
    for (const relative of changed) await remove(join(this.path, relative));
    for (const relative of [...this.#copied.keys()].filter((path) => !intact.has(path))) {
      // It may have come back with its parent.
      if (!(await lstat(join(this.path, relative)).catch(() => undefined))) await this.#copy(relative);
    }
  }
}
