// Runs any program, once for each shard.

import { NAMELESS } from '#shared/model/code';
import { fillPlaceholders, type ShardFolders } from '#shared/model/placeholders';
import type { Result, Shard } from '#shared/model/shard';
import { RunFailure, Terminated } from '../core/run-failure.ts';
import { launchOf, type Place, pythonFor } from '../io/launch.ts';
import type { Machine } from '../io/machine/machine.ts';
import { installedVersions } from '../io/machine/python.ts';
import type { Child, Processes } from '../io/processes.ts';
import { type Runner, type RunObserver, shardVariables } from './runner.ts';

export interface CommandOptions {
  processes: Processes;
  machine: Machine;
  place: Place;
  folders: ShardFolders;
  words: readonly string[];
}

export class CommandRunner implements Runner {
  isAlive = false;
  readonly #options: CommandOptions;
  #runtime: Result['runtime'] = {};
  #child: Child | undefined;

  constructor(options: CommandOptions) {
    this.#options = options;
  }

  async load(): Promise<void> {
    const { machine, place, words } = this.#options;
    const python = pythonFor(machine, place);
    if (python && words.some((word) => /^python3?$|\.py$/.test(word)))
      this.#runtime = await installedVersions(python);
  }

  async run(shard: Shard, observer: RunObserver): Promise<Result['runtime']> {
    const { processes, machine, place, folders, words } = this.#options;
    const variables: NodeJS.ProcessEnv = { ...place.variables, ...shardVariables(shard) };
    if (shard.system === NAMELESS) variables.PAIRGRID_SYSTEM = undefined;
    this.#child = processes.start(
      launchOf(machine, fillPlaceholders(words, shard, folders), { ...place, variables }),
      (stream, chunk) => observer.onOutput(stream, chunk),
    );
    this.isAlive = true;
    const { clean, signalled, terminated, exhausted, description } = await this.#child.ended;
    this.isAlive = false;
    if (clean) return this.#runtime;
    throw new (terminated ? Terminated : RunFailure)(
      signalled ? 'crash' : 'error',
      `The command ${description}`,
      {
        exhausted,
      },
    );
  }

  askToStop(): void {
    this.#child?.askToStop();
  }

  async close(): Promise<void> {
    this.#child?.kill();
    await this.#child?.ended;
  }
}
