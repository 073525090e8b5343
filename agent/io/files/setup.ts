// Runs a project's `setup`. With `ownPackages`, what it installs goes into an overlay on the machine's Python.

import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { timing } from '#shared/model/limits';
import { waitForLock } from '#shared/node/database';
import { hashData } from '#shared/node/hash';
import { builtFile } from '#shared/node/installation';
import { clip, formatDuration, shellLine, withOutput } from '#shared/util/text';
import { RunFailure } from '../../core/run-failure.ts';
import { MaskedOutput, SecretMask } from '../../core/secrets.ts';
import { lastLines, ShardLog } from '../../core/shard-log.ts';
import { launchOf, OVERLAY, type Place } from '../launch.ts';
import type { Machine } from '../machine/machine.ts';
import type { Python } from '../machine/python.ts';
import type { Processes } from '../processes.ts';
import { afterWakingMs } from '../waking-timer.ts';

export interface SetupJob {
  machine: Machine;
  processes: Processes;
  words: readonly string[];
  ownPackages: boolean;
  place: Place & { root: string };
  /** One that all the agents of this machine share. */
  lockFolder: string;
  signal: AbortSignal;
}

async function runStep(subject: string, words: readonly string[], job: SetupJob): Promise<void> {
  const { processes, machine, place, signal } = job;
  const log = new ShardLog();
  const output = new MaskedOutput(SecretMask.of(place.secrets), (_stream, chunk) => log.add(chunk));
  signal.throwIfAborted();
  const child = processes.start(launchOf(machine, words, place), (stream, chunk) =>
    output.push(stream, chunk),
  );
  signal.addEventListener('abort', child.kill);
  let overrun: string | undefined;
  const cancelTimer = afterWakingMs(timing.setupMs, () => {
    overrun = `ran past its limit of ${formatDuration(timing.setupMs / 1000)}.`;
    child.kill();
  });
  const { clean, exhausted, description } = await child.ended.finally(cancelTimer);
  if (clean) return;
  output.end();
  const last = lastLines(stripVTControlCharacters(log.bytes().toString()));
  throw new RunFailure('error', withOutput(`${subject} ${overrun ?? description}`, last), { exhausted });
}

const subjectOf = ({ words }: SetupJob): string => `The setup command (${shellLine(words)})`;

/** When each was installed. The folders' own times will not do, since a first import changes them too. */
async function installedPackages({ packageFolders }: Python): Promise<Map<string, number | undefined>> {
  const packages = new Map<string, number | undefined>();
  for (const folder of packageFolders)
    for (const name of await readdir(folder).catch(() => []))
      if (/\.(dist-info|egg-info|egg-link|egg|pth)$/.test(name))
        packages.set(name, (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs);
  return packages;
}

async function runInOverlay(python: Python, job: SetupJob): Promise<void> {
  const { root } = job.place;
  // Kept, since a second try would find its packages there already, and change nothing.
  const refusal = `${root}.refused`;
  if (existsSync(refusal)) throw new RunFailure('error', await readFile(refusal, 'utf8'));
  const maker = [python.path, builtFile('agent/runners/python/make_overlay.py'), join(root, OVERLAY)];
  await runStep("Making an environment for the setup's packages", maker, job);

  const before = await installedPackages(python);
  await runStep(subjectOf(job), job.words, job).finally(async () => {
    const after = await installedPackages(python);
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (name) => before.get(name) !== after.get(name),
    );
    if (changed.length === 0) return;
    const message = [
      `${subjectOf(job)} changed the packages of ${python.path} (${clip(changed.join(', '), 200)}), which the other systems use too.`,
      'Put those back, and have it install with plain "pip install" or "python -m pip install", or into a .venv that it makes.',
      `If something else changed them meanwhile, delete ${refusal} on that agent.`,
    ].join(' ');
    await writeFile(refusal, message);
    throw new RunFailure('error', message);
  });
}

export async function runSetup(job: SetupJob): Promise<void> {
  const { machine, ownPackages, lockFolder, signal } = job;
  const { python } = machine;
  if (!python) return runStep(subjectOf(job), job.words, job);
  // One that must leave the machine's packages alone runs by itself, so that no other's change is blamed on it.
  const lockFile = join(lockFolder, `packages-${hashData(python.packageFolders).slice(0, 32)}.lock`);
  const lock = await waitForLock(lockFile, signal, ownPackages ? 'exclusive' : 'shared');
  await (ownPackages ? runInOverlay(python, job) : runStep(subjectOf(job), job.words, job)).finally(
    lock.release,
  );
}
