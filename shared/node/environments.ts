import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Whether a folder holds installed packages: a venv, a conda environment or node_modules, under any name. */
export const isEnvironment = (folder: string): boolean =>
  ['node_modules', '.venv', '.pixi', '.tox', '.nox'].includes(basename(folder)) ||
  ['pyvenv.cfg', 'conda-meta'].some((sign) => existsSync(join(folder, sign)));
