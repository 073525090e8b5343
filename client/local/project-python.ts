// Which Python `run` and `repeat` use when no flag names one.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

function repositoryOf(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return [folder];
  return dirname(folder) === folder ? [] : repositoryOf(dirname(folder));
}

/** The nearest to where the code runs. `root` is the study's folder, and `cwds` are relative to it. */
export const findProjectVenv = (root: string, cwds: readonly string[]): string | undefined =>
  [...cwds.map((cwd) => join(root, cwd)), root, ...repositoryOf(root)]
    .map((folder) => join(folder, '.venv'))
    .find((venv) => existsSync(join(venv, 'pyvenv.cfg')) || existsSync(join(venv, 'conda-meta')));

/** One that the user chose. Conda activates `base` in every shell, so that shows no wish. */
export function activatedEnvironment(env: NodeJS.ProcessEnv): string | undefined {
  const folder = env.VIRTUAL_ENV || (env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX);
  return folder && existsSync(folder) ? resolve(folder) : undefined;
}
