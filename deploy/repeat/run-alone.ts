// Runs one shard as an agent would, in a folder that lasts only as long, and with no coordinator.
import { mkdtempSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Machine } from '#agent/io/environment';
import { ArchiveCache } from '#agent/io/files/archive-cache';
import { Projects } from '#agent/io/files/projects';
import { Processes } from '#agent/io/processes';
import { Recording } from '#agent/io/recording';
import { Slot, slotKey } from '#agent/io/slot';
import type { RunObserver } from '#agent/runners/runner';
import { startRunner } from '#agent/runners/start-runner';
import { OperationError } from '#shared/errors';
import { makePrivateFolder } from '#shared/node/home';
import { createLog } from '#shared/node/log';
import type { Outcome, Shard } from '#shared/shard';
import { repeatsFolder } from '../client/folders.ts';
import { cannotWrite } from '../client/result-files.ts';
import type { Parcel } from '../snapshot/freeze.ts';

export interface Occasion {
  machine: Machine;
  gpus: readonly string[];
  /** The study's snapshot and data. */
  parcels: readonly Parcel[];
  /** Gets what the shard writes to PAIRGRID_OUTPUT. */
  out?: string;
  observer: RunObserver;
  signal: AbortSignal;
}

function projectsIn(root: string, { machine, parcels }: Occasion, processes: Processes): Projects {
  const cache = new ArchiveCache(
    join(root, 'cache'),
    (id) => parcels.find((parcel) => parcel.id === id)?.read() ?? [],
  );
  return new Projects({
    folder: join(root, 'projects'),
    cache,
    cacheBytes: Infinity,
    machine,
    processes,
    log: createLog(join(root, 'log.jsonl')),
  });
}

async function runIn(
  slot: Slot,
  shard: Shard,
  projects: Projects,
  processes: Processes,
  { machine, observer, signal }: Occasion,
): Promise<Outcome> {
  const recording = new Recording(shard, observer.onProgress);
  const both: RunObserver = {
    onProgress: recording.onProgress,
    onOutput(chunk) {
      recording.onOutput(chunk);
      observer.onOutput(chunk);
    },
  };
  try {
    await slot.makeFolders(shard.code, projects, signal);
    signal.throwIfAborted();
    const runner = startRunner(shard.code, slot, processes, machine);
    slot.runner = runner;
    signal.addEventListener('abort', () => runner.close());
    await runner.load(both);
    signal.throwIfAborted();
    recording.restartClock();
    const measured = await runner.run(shard, both);
    await slot.folder?.checkData();
    return recording.succeeded(measured);
  } catch (error) {
    await slot.runner?.close();
    signal.throwIfAborted();
    return recording.failed(error, slot.folder?.path);
  }
}

export async function runAlone(shard: Shard, occasion: Occasion): Promise<Outcome> {
  const { machine, gpus, out } = occasion;
  // In the home, since the data may not fit in a temporary folder that is held in memory.
  makePrivateFolder(repeatsFolder());
  const root = mkdtempSync(join(repeatsFolder(), 'shard-'));
  const processes = new Processes(machine.graceMs);
  const slot = new Slot(join(root, 'work'), slotKey(shard.code, gpus), gpus);
  try {
    const outcome = await runIn(slot, shard, projectsIn(root, occasion, processes), processes, occasion);
    if (out !== undefined && slot.folder)
      await cp(slot.folder.output, out, { recursive: true }).catch((error) => {
        throw new OperationError(cannotWrite(out, error));
      });
    return outcome;
  } finally {
    await slot.discard();
    processes.close();
    await rm(root, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}
