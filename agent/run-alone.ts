// Runs one shard as an agent would, in a folder that lasts only as long, and with no coordinator.
import { mkdtempSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cannotWrite } from '#client/results/result-files';
import type { Parcel } from '#client/snapshot/freeze';
import type { Outcome, Shard } from '#shared/model/shard';
import { repeatsFolder } from '#shared/node/folders';
import { makePrivateFolder } from '#shared/node/home';
import { createLog } from '#shared/node/log';
import { OperationError } from '#shared/util/errors';
import { ArchiveCache } from './io/files/archive-cache.ts';
import { Projects } from './io/files/projects.ts';
import type { Machine } from './io/machine/machine.ts';
import { Processes } from './io/processes.ts';
import type { RunObserver } from './runners/runner.ts';
import { startRunner } from './runners/start-runner.ts';
import { Recording } from './slots/recording.ts';
import { Slot, slotKey } from './slots/slot.ts';

export type { RunObserver };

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
