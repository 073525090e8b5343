// The program and the environment with which a user's code starts.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { interpreterIn, type Python } from './python.ts';

export interface Machine {
  python?: Python;
  /** How many threads one slot may use. */
  threads: number;
  /** Its owner allows no code but the built-in tracks. */
  builtinOnly?: boolean;
}

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

/** So that slots do not fight each other for cores. */
export const threadsPerSlot = (slots: number): number =>
  Math.max(1, Math.floor(availableParallelism() / slots));

const THREAD_VARIABLES = ['OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'OPENBLAS_NUM_THREADS'];

const pathList = (first: string, rest: string | undefined): string =>
  rest ? first + delimiter + rest : first;

/** A .venv that the study's `setup` made comes before the machine's own Python. */
export const pythonFor = (machine: Machine, cwd: string | undefined): string | undefined =>
  (cwd && interpreterIn(join(cwd, '.venv'))) || machine.python?.path;

/** As a shell would, takes leading NAME=value words for variables. `python` means the chosen interpreter. */
export function launchOf(
  machine: Machine,
  words: readonly string[],
  cwd?: string,
  variables: NodeJS.ProcessEnv = {},
): Launch {
  const python = pythonFor(machine, cwd);
  // The invite holds a token, which is no business of a shard's.
  const { PAIRGRID_URL: _, ...inherited } = process.env;
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(THREAD_VARIABLES.map((name) => [name, String(machine.threads)])),
    PYTHONHASHSEED: '0',
    ...inherited,
    ...(cwd && { PWD: cwd }),
    PYTHONUNBUFFERED: '1',
    PYTHONIOENCODING: 'utf-8',
    ...variables,
  };
  // So that pip, torchrun and a script's own calls of python belong to that interpreter too.
  const isOnPath = python === machine.python?.path && machine.python?.fromPath;
  if (python && !isOnPath) env.PATH = pathList(dirname(python), env.PATH);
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
  const [program = '', ...args] = words.slice(first);
  return { program: python && /^python3?$/.test(program) ? python : program, args, env, cwd };
}
