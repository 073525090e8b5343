// The program and the variables with which a user's code starts.

import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { WEBGPU_ID } from '../core/gpu-choice.ts';
import type { Machine } from './machine/machine.ts';
import { interpreterIn } from './machine/python.ts';

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

const THREAD_VARIABLES = [
  'OMP_NUM_THREADS',
  'MKL_NUM_THREADS',
  'OPENBLAS_NUM_THREADS',
  'NUMEXPR_NUM_THREADS',
  'VECLIB_MAXIMUM_THREADS',
  'TF_NUM_INTRAOP_THREADS',
  'TF_NUM_INTEROP_THREADS',
  'LP_NUM_THREADS',
];

/** TensorFlow and JAX would otherwise take most of a card at once, and leave none for a neighbour. */
const MODEST_ALLOCATION = { TF_FORCE_GPU_ALLOW_GROWTH: 'true', XLA_PYTHON_CLIENT_PREALLOCATE: 'false' };

export interface Place {
  cwd?: string;
  /** The only ones that it may see. */
  gpus: readonly string[];
  variables?: NodeJS.ProcessEnv;
}

const pathList = (first: string, rest: string | undefined): string =>
  rest ? first + delimiter + rest : first;

/** A .venv that the study's `setup` made comes before the machine's own Python. */
export const pythonFor = (machine: Machine, cwd: string | undefined): string | undefined =>
  (cwd && interpreterIn(join(cwd, '.venv'))) || machine.python?.path;

/** As a shell would, takes leading NAME=value words for variables. `python` means the chosen interpreter. */
export function launchOf(
  machine: Machine,
  words: readonly string[],
  { cwd, gpus, variables }: Place,
): Launch {
  const python = pythonFor(machine, cwd);
  // These hold secrets, which are no business of a shard's.
  const { PAIRGRID_URL: _, PAIRGRID_WEBHOOK: __, ...inherited } = process.env;
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(THREAD_VARIABLES.map((name) => [name, String(machine.threads)])),
    ...MODEST_ALLOCATION,
    PYTHONHASHSEED: '0',
    ...inherited,
    ...(cwd && { PWD: cwd }),
    PYTHONUNBUFFERED: '1',
    PYTHONIOENCODING: 'utf-8',
    ...variables,
  };
  // So that pip, torchrun and a script's own calls of python belong to that interpreter too.
  const isOnPath = python === machine.python?.path && machine.python?.fromPath;
  // Windows spells it Path, which only process.env itself finds under this name.
  if (python && !isOnPath) env.PATH = pathList(dirname(python), env.PATH ?? process.env.PATH);
  // An editable install points at the live folder, so a package's frozen copy has to come first.
  if (cwd && ['pyproject.toml', 'setup.py'].some((file) => existsSync(join(cwd, file)))) {
    const hasSourceFolder = existsSync(join(cwd, 'src')) && !existsSync(join(cwd, 'src/__init__.py'));
    env.PYTHONPATH = pathList(hasSourceFolder ? join(cwd, 'src') : cwd, env.PYTHONPATH);
  }

  const first = Math.max(
    0,
    words.findIndex((word) => !/^[a-z_]\w*=/i.test(word)),
  );
  for (const word of words.slice(0, first))
    env[word.slice(0, word.indexOf('='))] = word.slice(word.indexOf('=') + 1);
  // Last, since a card that a command names for itself may be another shard's, or the owner's.
  if (machine.pinsGpus) env.CUDA_VISIBLE_DEVICES = gpus.filter((id) => id !== WEBGPU_ID).join();
  const [program = '', ...args] = words.slice(first);
  return { program: python && /^python3?$/.test(program) ? python : program, args, env, cwd };
}
