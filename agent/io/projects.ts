// Gets a study's files ready on this agent: its snapshot, its data, and whatever its `setup` makes.
import { existsSync } from 'node:fs';
import { cp, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Project } from '#shared/code';
import { hashData } from '#shared/node/hash';
import { shellLine } from '#shared/text';
import { withOutput } from '../core/outcome.ts';
import { lastLines, ShardLog } from '../core/shard-log.ts';
import { RunFailure } from '../runners/runner.ts';
import { type ArchiveCache, withLock } from './archive-cache.ts';
import { launchOf, type Machine } from './environment.ts';
import type { Processes } from './processes.ts';
import { SharedJobs } from './shared-jobs.ts';

export interface ProjectsOptions {
  folder: string;
  cache: ArchiveCache;
  machine: Machine;
  processes: Processes;
}

export class Projects {
  readonly #options: ProjectsOptions;
  readonly #jobs = new SharedJobs<string>();

  constructor(options: ProjectsOptions) {
    this.#options = options;
  }

  /** The folder that working folders are copied from. */
  prepared(project: Project, signal: AbortSignal): Promise<string> {
    // A setup that installs packages has to run again for another interpreter.
    const key = hashData([project, this.#options.machine.python?.path]).slice(0, 32);
    return this.#jobs.join(key, signal, (shared) =>
      this.#prepare(project, join(this.#options.folder, key), shared),
    );
  }

  async #prepare({ snapshot, data, setup }: Project, folder: string, signal: AbortSignal): Promise<string> {
    const { cache } = this.#options;
    const source = await cache.unpacked(snapshot, signal);
    const links = new Map<string, string>();
    for (const { path, archive } of data)
      links.set(join(folder, path), join(await cache.unpacked(archive, signal), path));
    if (links.size === 0 && !setup) return source;

    // Made in place and marked afterwards, because a venv cannot be moved.
    const marker = `${folder}.ready`;
    await mkdir(dirname(folder), { recursive: true });
    await withLock(`${folder}.lock`, signal, async () => {
      if (existsSync(marker) && existsSync(folder)) return;
      await rm(marker, { force: true });
      await rm(folder, { recursive: true, force: true });
      await cp(source, folder, { recursive: true });
      for (const [link, target] of links) {
        await mkdir(dirname(link), { recursive: true });
        await symlink(target, link);
      }
      if (setup) await this.#setUp(setup, folder, signal);
      await writeFile(marker, '');
    });
    return folder;
  }

  async #setUp(words: string[], folder: string, signal: AbortSignal): Promise<void> {
    const { processes, machine } = this.#options;
    const log = new ShardLog();
    signal.throwIfAborted();
    const child = processes.start(launchOf(machine, words, folder), (_stream, chunk) => log.add(chunk));
    signal.addEventListener('abort', child.kill);
    const { clean, description } = await child.ended;
    if (clean) return;
    const output = lastLines(stripVTControlCharacters(log.bytes().toString()));
    throw new RunFailure(
      'error',
      withOutput(`The setup command (${shellLine(words)}) ${description}`, output),
    );
  }
}
