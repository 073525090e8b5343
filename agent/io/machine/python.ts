// Finds this machine's own Python.
import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { timing } from '#shared/model/limits';
import { builtFile } from '#shared/node/installation';
import { InputError } from '#shared/util/errors';

export interface Python {
  path: string;
  version: string;
  /** Where pip installs. */
  packageFolders: string[];
  /** Whether it was found by searching PATH, which then needs no change. */
  fromPath?: boolean;
}

export const PYTHON_WORKER: string = builtFile('agent/runners/python/worker.py');

const output = async (program: string, args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { timeout: timing.probeMs, windowsHide: true })).stdout;

/** The interpreter of a venv or a conda environment, if the folder is one. */
export const interpreterIn = (environment: string): string | undefined =>
  ['bin/python', 'Scripts/python.exe', 'python.exe'].map((path) => join(environment, path)).find(existsSync);

const PROBE = `import json, site, sys, sysconfig
assert sys.version_info >= (3, 8)
folders = [sysconfig.get_path("purelib"), site.getusersitepackages()]
print(json.dumps({"path": sys.executable, "version": sys.version.split()[0], "packageFolders": folders}))`;

const probe = (program: string): Promise<Python | undefined> =>
  output(program, ['-c', PROBE])
    .then(JSON.parse)
    .catch(() => undefined);

/** Changes whenever a package is installed or removed. */
export const packagesStamp = (python: Python | undefined): string =>
  (python?.packageFolders ?? []).map((folder) => statSync(folder, { throwIfNoEntry: false })?.mtimeMs).join();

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
    if (python) return { ...python, fromPath: !active.includes(program) };
  }
  return undefined;
}

/** The versions of an interpreter and of the ML libraries installed in it. */
export async function installedVersions(python: string): Promise<Record<string, string>> {
  return output(python, [PYTHON_WORKER, '--versions'])
    .then(JSON.parse)
    .catch(() => ({}));
}
