// Runs attempts, each in a slot that is kept warm for the next shard of the same code.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Code, projectOf } from '#shared/code';
import { messageOf } from '#shared/errors';
import { hashData } from '#shared/node/hash';
import type { Progress } from '#shared/protocol';
import type { Outcome, Shard } from '#shared/shard';
import { formatDuration } from '#shared/text';
import { failure } from '../core/outcome.ts';
import { RunFailure, type Runner } from '../runners/runner.ts';
import { startRunner } from '../runners/start-runner.ts';
import type { ArchiveCache } from './archive-cache.ts';
import type { Courier } from './courier.ts';
import { DataChanged } from './data-links.ts';
import type { Machine } from './environment.ts';
import { Processes } from './processes.ts';
import { Projects } from './projects.ts';
import { Recording } from './recording.ts';
import { afterWakingMs } from './waking-timer.ts';
import { WorkingFolder } from './working-folder.ts';

export interface SlotsOptions {
  count: number;
  /** This agent's own. */
  folder: string;
  machine: Machine;
  cache: ArchiveCache;
  courier: Courier;
}

interface Slot {
  codeHash: string;
  folder?: WorkingFolder;
  runner?: Runner;
}

export class Slots {
  readonly #options: SlotsOptions;
  readonly #processes = new Processes();
  readonly #projects: Projects;
  readonly #busy = new Map<string, { stop: AbortController; outcome: Promise<Outcome> }>();
  /** The longest idle first. */
  readonly #idle: Slot[] = [];
  #foldersMade = 0;

  constructor(options: SlotsOptions) {
    const { folder, cache, machine } = options;
    this.#options = options;
    this.#projects = new Projects({
      folder: join(folder, 'projects'),
      cache,
      machine,
      processes: this.#processes,
    });
    rmSync(join(folder, 'work'), { recursive: true, force: true, maxRetries: 3 });
  }

  /** Never rejects: whatever goes wrong is the attempt's outcome. */
  run(attemptId: string, shard: Shard, onProgress: (progress: Progress) => void): Promise<Outcome> {
    const stop = new AbortController();
    const outcome = this.#attempt(attemptId, shard, new Recording(shard, onProgress), stop);
    this.#busy.set(attemptId, { stop, outcome });
    return outcome.finally(() => this.#busy.delete(attemptId));
  }

  stop(attemptId: string): void {
    this.#busy.get(attemptId)?.stop.abort();
  }

  async close(): Promise<void> {
    for (const attemptId of this.#busy.keys()) this.stop(attemptId);
    await Promise.all([...this.#busy.values()].map(({ outcome }) => outcome));
    await Promise.all(this.#idle.splice(0).map(discard));
    this.#processes.close();
  }

  async #attempt(
    attemptId: string,
    shard: Shard,
    recording: Recording,
    stop: AbortController,
  ): Promise<Outcome> {
    const slot = await this.#takeSlot(hashData(shard.code));
    let outcome: Outcome;
    let reusable = !shard.code.isolate;
    try {
      outcome = await this.#runIn(slot, shard, recording, stop);
    } catch (error) {
      reusable = false;
      await slot.runner?.close();
      const project = projectOf(shard.code);
      if (project && error instanceof DataChanged) await this.#projects.discard(project).catch(() => {});
      outcome = recording.failed(stop.signal.aborted ? stop.signal.reason : error, slot.folder?.path);
    }
    outcome = await this.#withOutputs(attemptId, outcome, recording, slot);

    if (reusable && (await restored(slot)) && !stop.signal.aborted) this.#idle.push(slot);
    else await discard(slot);
    return outcome;
  }

  async #takeSlot(codeHash: string): Promise<Slot> {
    const index = this.#idle.findLastIndex((slot) => slot.codeHash === codeHash);
    const [warm] = index < 0 ? [] : this.#idle.splice(index, 1);
    if (warm) return warm;
    const oldest =
      this.#idle.length + this.#busy.size >= this.#options.count ? this.#idle.shift() : undefined;
    if (oldest) await discard(oldest);
    return { codeHash };
  }

  async #makeFolder(slot: Slot, code: Code, signal: AbortSignal): Promise<void> {
    const project = projectOf(code);
    if (!project || slot.folder) return;
    const root = join(this.#options.folder, 'work', String(++this.#foldersMade));
    slot.folder = new WorkingFolder(
      root,
      await this.#projects.prepared(project, signal),
      project.data.map(({ path }) => path),
    );
    await slot.folder.create();
  }

  async #runIn(slot: Slot, shard: Shard, recording: Recording, stop: AbortController): Promise<Outcome> {
    const { code, timeoutMs } = shard;
    const { signal } = stop;
    // The offer already says so, but this must hold whatever a coordinator sends.
    if (this.#options.machine.builtinOnly && code.kind !== 'builtin')
      throw new RunFailure('error', 'This agent runs only built-in tracks.');
    await this.#makeFolder(slot, code, signal);
    signal.throwIfAborted();
    const isWarm = slot.runner !== undefined;
    slot.runner ??= startRunner(code, slot.folder, this.#processes, this.#options.machine);
    const { runner } = slot;
    signal.addEventListener('abort', () => runner.close());
    const timeOut = (ms: number): void =>
      stop.abort(
        new RunFailure(
          'timeout',
          `The shard ran past its timeout of ${formatDuration(ms / 1000)}. Raise "timeout".`,
        ),
      );
    const cancelTimer =
      timeoutMs === undefined ? undefined : afterWakingMs(timeoutMs, () => timeOut(timeoutMs));
    try {
      if (!isWarm) {
        await runner.load(recording);
        await slot.folder?.keepWhatLoadingMade();
        signal.throwIfAborted();
      }
      recording.restartClock();
      const measured = await runner.run(shard, recording);
      await slot.folder?.checkData();
      return recording.succeeded(measured);
    } finally {
      cancelTimer?.();
    }
  }

  async #withOutputs(
    attemptId: string,
    outcome: Outcome,
    recording: Recording,
    slot: Slot,
  ): Promise<Outcome> {
    if (outcome.kind !== 'result') return outcome;
    try {
      return {
        ...outcome,
        ...(await this.#options.courier.collect(attemptId, recording.log.bytes(), slot.folder?.output)),
      };
    } catch (error) {
      return failure('crash', `Cannot keep the shard's log and artifacts: ${messageOf(error)}.`);
    }
  }
}

async function discard({ runner, folder }: Slot): Promise<void> {
  await runner?.close();
  // What cannot be removed now goes when the agent next starts.
  await folder?.remove().catch(() => {});
}

async function restored({ folder }: Slot): Promise<boolean> {
  try {
    await folder?.restore();
    return true;
  } catch {
    return false;
  }
}
