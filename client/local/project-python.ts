// Which Python `run` and `repeat` use when no flag names one.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Study } from '#shared/model/study';
import { foldersFromTop } from '../snapshot/paths.ts';
import { runFolderOfStored } from './local-history.ts';

/** In a run folder, since a path of this machine has no place in a ledger or a report. */
const FOLDER_FILE = 'study-folder';

export const rememberStudyFolder = (runFolder: string, root: string): void =>
  writeFileSync(join(runFolder, FOLDER_FILE), root);

/** Where its study file was, if `run` read that in this home. */
export function rememberedStudyFolder(study: Study): string | undefined {
  const file = join(runFolderOfStored(study), FOLDER_FILE);
  return (existsSync(file) && readFileSync(file, 'utf8')) || undefined;
}

/** The nearest to where the code runs. `root` is the study's folder, and `cwds` are relative to it. */
export const findProjectVenv = (root: string, cwds: readonly string[]): string | undefined =>
  [...cwds.map((cwd) => join(root, cwd)), root, ...foldersFromTop(root).slice(0, 1)]
    .map((folder) => join(folder, '.venv'))
    .find((venv) => existsSync(join(venv, 'pyvenv.cfg')) || existsSync(join(venv, 'conda-meta')));

/** One that the user chose. Conda activates `base` in every shell, so that shows no wish. */
export function activatedEnvironment(env: NodeJS.ProcessEnv): string | undefined {
  const folder = env.VIRTUAL_ENV || (env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX);
  return folder && existsSync(folder) ? resolve(folder) : undefined;
}
