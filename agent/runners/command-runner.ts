// Runs any program, once for each shard, and reads its metrics from what it prints.

import { NAMELESS } from '#shared/model/code';
import { couldMean, type Metrics, measuredName } from '#shared/model/metrics';
import { fillPlaceholders, type ShardFolders } from '#shared/model/placeholders';
import type { Reading } from '#shared/model/reading';
import type { Shard } from '#shared/model/shard';
import { OutputReader } from '#shared/reading/printed/reader';
import { RunFailure, Terminated } from '../core/run-failure.ts';
import { MaskedOutput, SecretMask } from '../core/secrets.ts';
import { launchOf, type Place, pythonFor } from '../io/launch.ts';
import type { Machine } from '../io/machine/machine.ts';
import { installedVersions } from '../io/machine/python.ts';
import type { Child, Processes } from '../io/processes.ts';
import { matchInTime } from '../io/time-limit.ts';
import { type Measured, type Runner, type RunObserver, shardVariables } from './runner.ts';

/** Besides those that the study needs, for a later study that reads another metric from the same result. */
const MOST_QUOTED_LINES = 20;

const lacking = (metrics: Metrics, { needs }: Shard): string[] =>
  needs.filter((name) => measuredName(metrics, name) === undefined);

export interface CommandOptions {
  processes: Processes;
  machine: Machine;
  place: Place;
  folders: ShardFolders;
  words: readonly string[];
  reading: Reading;
}

export class CommandRunner implements Runner {
  isAlive = false;
  readonly #options: CommandOptions;
  #runtime: Measured['runtime'] = {};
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

  async run(shard: Shard, observer: RunObserver): Promise<Measured> {
    const { processes, machine, place, folders, words, reading } = this.#options;
    const reader = new OutputReader(reading, shard.needs, observer.onProgress);
    const read =
      Object.keys(reading.extract).length > 0 ? matchInTime : <Read>(work: () => Read): Read => work();
    // Before it is read, since a line that is quoted may be cut in the middle of a secret.
    const output = new MaskedOutput(SecretMask.of(shard.secrets).forReading(shard.needs), (stream, chunk) =>
      read(() => reader.push(stream, chunk)),
    );
    const variables: NodeJS.ProcessEnv = { ...place.variables, ...shardVariables(shard) };
    if (shard.system === NAMELESS) variables.PAIRGRID_SYSTEM = undefined;
    let unreadable: unknown;

    const child = processes.start(
      launchOf(machine, fillPlaceholders(words, shard, folders), { ...place, variables }),
      (stream, chunk) => {
        observer.onOutput(stream, chunk);
        try {
          if (!unreadable) output.push(stream, chunk);
        } catch (error) {
          unreadable = error;
          child.kill();
        }
      },
    );
    this.#child = child;
    this.isAlive = true;
    const { clean, signalled, terminated, exhausted, description } = await child.ended;
    this.isAlive = false;
    if (unreadable) throw unreadable;
    if (!clean)
      throw new (terminated ? Terminated : RunFailure)(
        signalled ? 'crash' : 'error',
        `The command ${description}`,
        { exhausted },
      );

    output.end();
    const { metrics, lines } = read(() => reader.end());
    const [name, line] =
      Object.entries(reader.unreadable()).find(([printed]) =>
        lacking(metrics, shard).some((need) => couldMean(need, printed)),
      ) ?? [];
    if (name !== undefined) {
      throw new RunFailure(
        'error',
        `Cannot read "${name}" as one number in this line. Print a plain number, or use "extract".\n  ${line}`,
      );
    }
    const needed = shard.needs.map((name) => measuredName(metrics, name));
    const quoted = Object.entries(lines).filter(
      ([name], index) => index < MOST_QUOTED_LINES || needed.includes(name),
    );
    return { metrics, runtime: this.#runtime, readFrom: Object.fromEntries(quoted) };
  }

  askToStop(): void {
    this.#child?.askToStop();
  }

  async close(): Promise<void> {
    this.#child?.kill();
    await this.#child?.ended;
  }
}
