// The real backends, installed by the real command once for the whole run.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, vi } from 'vitest';
import { Workspace } from './workspace.ts';

const SETUP_FLAGS = { tensorflow: ['--libtensorflow', process.env.LIBTENSORFLOW_DIR], webgpu: [] };

/**
 * Call it inside a test, and change nothing in the folder. `env` is for a Workspace's commands, and holds this
 * backend alone. `setup` is what `pairgrid setup --json` printed.
 */
export async function installedBackend(name) {
  const env = { PAIRGRID_BACKENDS: join(inject('scratch'), `with ${name}`) };
  const outcome = `${env.PAIRGRID_BACKENDS}.json`;
  // Of the workers that ask, only one makes the folder.
  if (mkdirSync(env.PAIRGRID_BACKENDS, { recursive: true })) {
    const ended = await new Workspace().run(['setup', name, ...SETUP_FLAGS[name], '--json'], env);
    writeFileSync(`${outcome}.new`, JSON.stringify(ended));
    renameSync(`${outcome}.new`, outcome);
  }
  await vi.waitUntil(() => existsSync(outcome), { timeout: 110_000 });
  const { status, stdout, stderr } = JSON.parse(readFileSync(outcome, 'utf8'));
  if (status !== 0) throw new Error(`pairgrid setup ${name} exited with ${status}:\n${stderr}`);
  return { env, setup: JSON.parse(stdout) };
}
