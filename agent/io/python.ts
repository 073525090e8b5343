// Finds this machine's own Python.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '#shared/errors';
import { timing } from '#shared/limits';
import { builtFile } from '#shared/node/installation';

export interface Python {
  path: string;
  version: string;
}

export const PYTHON_WORKER: string = builtFile('agent/runners/python/worker.py');

const output = async (program: string, args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { timeout: timing.probeMs })).stdout;

/** The interpreter of a venv or a conda environment, if the folder is one. */
export const interpreterIn = (environment: string): string | undefined =>
  ['bin/python', 'Scripts/python.exe', 'python.exe'].map((path) => join(environment, path)).find(existsSync);

async function probe(program: string): Promise<Python | undefined> {
  const script =
    'import sys; assert sys.version_info >= (3, 8); print(sys.executable); print(sys.version.split()[0])';
  const [path, version] = (await output(program, ['-c', script]).catch(() => '')).trim().split(/\r?\n/);
  return path && version ? { path, version } : undefined;
}

/** `chosen` if given; else the active venv or conda environment; else the one on PATH. */
export async function findPython(chosen?: string): Promise<Python | undefined> {
  if (chosen !== undefined) {
    const python = await probe(interpreterIn(chosen) ?? chosen);
    if (python) return python;
    throw new InputError(
      `--python ${chosen} did not start as Python 3.8 or later. Give an interpreter, or an environment's folder.`,
    );
  }
  const active = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX].flatMap(
    (folder) => (folder && interpreterIn(folder)) || [],
  );
  for (const program of [...active, 'python3', 'python']) {
    const python = await probe(program);
    if (python) return python;
  }
  return undefined;
}

/** The versions of an interpreter and of the ML libraries installed in it. */
export async function installedVersions(python: string): Promise<Record<string, string>> {
  return output(python, [PYTHON_WORKER, '--versions'])
    .then(JSON.parse)
    .catch(() => ({}));
}
