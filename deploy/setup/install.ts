// Makes an install in a folder of its own, tests it there, and only then puts it in use, with one rename.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  backendsFolder,
  currentInstall,
  currentInstallFile,
  folderOf,
  type Install,
  type InstallableName,
  installsFolder,
  type OkProbe,
  type Probe,
  probeInstall,
} from '#agent/backends';
import { randomId } from '#shared/model/ids';
import { timing } from '#shared/model/limits';
import { hashData } from '#shared/node/hash';
import { codeOf, messageOf, OperationError } from '#shared/util/errors';
import type { Recipe } from './recipes.ts';

export interface Installed {
  folder: string;
  /** False if it was there already. */
  isNew: boolean;
  probe: OkProbe;
}

/** On the first card that this shell may use. With no driver named, the pass is not remembered for it. */
function test(name: InstallableName, install: Install, signal: AbortSignal): Promise<Probe> {
  const [id] = (process.env.CUDA_VISIBLE_DEVICES ?? '0').split(',');
  const gpu = name === 'tensorflow' && id ? { id, model: '', driver: null } : undefined;
  return probeInstall(name, folderOf(name, install), { gpu, fresh: true, signal });
}

function putInUse(name: InstallableName, install: Install): void {
  const previous = currentInstall(name)?.id;
  const draft = join(folderOf(name, install), 'current.json');
  writeFileSync(draft, JSON.stringify({ ...install, previous }), { flush: true });
  renameSync(draft, currentInstallFile(name));

  // An agent that is running still uses the previous one.
  for (const entry of readdirSync(installsFolder(name), { withFileTypes: true })) {
    if (!entry.isDirectory() || [install.id, previous].includes(entry.name)) continue;
    const path = join(installsFolder(name), entry.name);
    try {
      if (Date.now() - statSync(path).mtimeMs > timing.strayInstallMs) rmSync(path, { recursive: true });
    } catch {
      // Still in use. The next setup tries again.
    }
  }
}

export async function install(
  name: InstallableName,
  { ingredients, make }: Recipe,
  signal: AbortSignal,
  say: (line: string) => void,
): Promise<Installed> {
  const recipe = hashData(ingredients);
  const earlier = currentInstall(name);
  if (earlier?.recipe === recipe) {
    const probe = await test(name, earlier, signal);
    if (probe.ok) return { folder: folderOf(name, earlier), isNew: false, probe };
    signal.throwIfAborted();
    say('The install that is here fails its self-test. Making it again...');
  }

  const next = { id: randomId(), recipe };
  const folder = folderOf(name, next);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await make(folder, signal, say);
    say('Running the self-test...');
    const probe = await test(name, next, signal);
    signal.throwIfAborted();
    // A cluster's login node has no card, yet is where a home is set up for the nodes that have.
    const isKept = probe.ok || (name === 'webgpu' && !earlier);
    if (isKept) putInUse(name, next);
    if (probe.ok) return { folder, isNew: true, probe };
    const otherwise = earlier ? 'The earlier install is still in use.' : 'Nothing was installed.';
    throw new OperationError(`${probe.problem} ${isKept ? 'It is installed all the same.' : otherwise}`);
  } catch (error) {
    if (existsSync(folder) && currentInstall(name)?.id !== next.id) rmSync(folder, { recursive: true });
    if (!codeOf(error)) throw error;
    throw new OperationError(
      `Cannot install into ${backendsFolder()} (${messageOf(error)}). Set PAIRGRID_BACKENDS to a folder with room that you can write to.`,
    );
  }
}
