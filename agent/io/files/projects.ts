// Gets a study's files ready on this agent: its snapshot, its data, and whatever its `setup` makes.

import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Project } from '#shared/model/code';
import { timing } from '#shared/model/limits';
import { listTree } from '#shared/node/archive';
import type { Lock } from '#shared/node/database';
import { hashData } from '#shared/node/hash';
import type { Logger } from '#shared/node/log';
import { messageOf } from '#shared/util/errors';
import { formatBytes, formatDuration, shellLine, withOutput } from '#shared/util/text';
import { RunFailure } from '../../core/run-failure.ts';
import { lastLines, ShardLog } from '../../core/shard-log.ts';
import { launchOf, type Place, pythonFor } from '../launch.ts';
import type { Machine } from '../machine/machine.ts';
import { packagesStamp } from '../machine/python.ts';
import type { Processes } from '../processes.ts';
import { afterWakingMs } from '../waking-timer.ts';
import { type ArchiveCache, withLock } from './archive-cache.ts';
import { holdEntries, trimCache } from './cache-cap.ts';
import { linkSealed } from './data-links.ts';
import { SharedJobs } from './shared-jobs.ts';

export interface ProjectsOptions {
  folder: string;
  cache: ArchiveCache;
  cacheBytes: number;
  log: Logger;
  machine: Machine;
  processes: Processes;
}

async function linkTree(from: string, path: string, to: string): Promise<void> {
  await mkdir(dirname(join(to, path)), { recursive: true });
  for (const entry of await listTree(from, path, 'skip')) {
    if (entry.isFolder) await mkdir(join(to, entry.path));
    else await linkSealed(join(from, entry.path), join(to, entry.path));
  }
}

export class Projects {
  isOverCap = false;
  readonly #options: ProjectsOptions;
  #trimming = Promise.resolve();
  readonly #jobs = new SharedJobs<string>();

  constructor(options: ProjectsOptions) {
    this.#options = options;
  }

  #entriesOf(project: Project): string[] {
    const { cache } = this.#options;
    // The project comes first, so that it is also evicted before the data that it links to.
    return [
      ...(project.data.length > 0 || project.setup ? [this.#folderOf(project)] : []),
      cache.folderOf(project.snapshot, 'snapshot'),
      ...project.data.map(({ archive }) => cache.folderOf(archive, 'data')),
    ];
  }

  /** Keeps the project's files from being evicted. Call it before `prepared`. */
  hold(project: Project, signal: AbortSignal): Promise<Lock> {
    return holdEntries(this.#entriesOf(project), signal);
  }

  /** Brings the cache under its cap, in the background. */
  trim(): void {
    const { cache, folder, cacheBytes, log } = this.#options;
    this.#trimming = this.#trimming
      .then(async () => {
        const bytes = await trimCache({ archives: cache.folder, projects: folder }, cacheBytes);
        if (bytes > cacheBytes && !this.isOverCap)
          log.warn(
            `Running studies need ${formatBytes(bytes)} of cache, which is over --cache-size. It shrinks when they end.`,
          );
        this.isOverCap = bytes > cacheBytes;
        cache.noteChange();
      })
      .catch((error) => log.warn({ reason: messageOf(error) }, 'cannot trim the cache'));
  }

  /** Resolves once nothing more is being written to the cache. */
  close(): Promise<void> {
    return this.#trimming;
  }

  /** The folder that working folders are copied from. A `setup` sees the `gpus` of the first shard to ask. */
  prepared(project: Project, gpus: readonly string[], signal: AbortSignal): Promise<string> {
    const folder = this.#folderOf(project);
    return this.#jobs.join(folder, signal, (shared) => {
      const isNew = !this.#entriesOf(project).every(existsSync);
      return this.#prepare(project, folder, gpus, shared).finally(() => isNew && this.trim());
    });
  }

  /** Call it when a shard has written to the data. */
  async discard(project: Project): Promise<void> {
    await rm(`${this.#folderOf(project)}.ready`, { force: true });
    for (const { archive } of project.data) await this.#options.cache.evictData(archive);
  }

  // A setup that installs packages has to run again for another interpreter.
  #folderOf(project: Project): string {
    return join(this.#options.folder, hashData([project, this.#options.machine.python?.path]).slice(0, 32));
  }

  async #prepare(
    { snapshot, data, setup }: Project,
    folder: string,
    gpus: readonly string[],
    signal: AbortSignal,
  ): Promise<string> {
    const { cache, machine } = this.#options;
    const source = await cache.unpacked(snapshot, 'snapshot', signal);
    if (data.length === 0 && !setup) return source;

    // Made in place and marked afterwards, because a venv cannot be moved.
    const marker = `${folder}.ready`;
    // What a setup installed outside its folder, another snapshot's may since have replaced.
    const packages = (): string =>
      setup && pythonFor(machine, folder) === machine.python?.path ? packagesStamp(machine.python) : '';
    await mkdir(dirname(folder), { recursive: true });
    await withLock(`${folder}.lock`, signal, async () => {
      const isBuilt = existsSync(marker) && existsSync(folder);
      if (isBuilt && (await readFile(marker, 'utf8')) === packages()) return;
      await rm(marker, { force: true });
      if (!isBuilt) {
        await rm(folder, { recursive: true, force: true });
        await cp(source, folder, { recursive: true });
        for (const { path, archive } of data)
          await linkTree(await cache.unpacked(archive, 'data', signal), path, folder);
      }
      if (setup) await this.#setUp(setup, { cwd: folder, gpus }, signal);
      await writeFile(marker, packages());
    });
    return folder;
  }

  async #setUp(words: string[], place: Place, signal: AbortSignal): Promise<void> {
    const { processes, machine } = this.#options;
    const log = new ShardLog();
    signal.throwIfAborted();
    const launch = launchOf(machine, words, place);
    const child = processes.start(launch, (_stream, chunk) => log.add(chunk));
    signal.addEventListener('abort', child.kill);
    let overrun: string | undefined;
    const cancelTimer = afterWakingMs(timing.setupMs, () => {
      overrun = `ran past its limit of ${formatDuration(timing.setupMs / 1000)}.`;
      child.kill();
    });
    const { clean, exhausted, description } = await child.ended.finally(cancelTimer);
    if (clean) return;
    const output = lastLines(stripVTControlCharacters(log.bytes().toString()));
    throw new RunFailure(
      'error',
      withOutput(`The setup command (${shellLine(words)}) ${overrun ?? description}`, output),
      { exhausted },
    );
  }
}
