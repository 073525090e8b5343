// What is never part of a snapshot. A secret must not travel, and anything that changes between two runs of the
// same code would make the second compute everything again.

import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isEnvironment } from '#shared/node/environments';
import { RESULTS_FOLDER } from '#shared/node/folders';
import { RESULT_NAMES } from '../results/result-files.ts';
import { ALL_RULES } from './ignore-rules.ts';

const TOOL_FOLDERS =
  /^(\.(git|hg|svn|jj|idea|vscode|ipynb_checkpoints|(mypy|pytest|ruff)_cache)|__pycache__)$/;
const TOOL_FILES = /^(\.git|\.(git|pairgrid)ignore|\.DS_Store|Thumbs\.db|\.#.*|.*~|\..*\.sw[a-p])$/;
const SECRETS = /^(\.env|\.env\..*|.*\.env|\.envrc)$/;
const TRACKED_SECRETS = /^(\.env|\.env\.(?!(example|sample|template)$).*|\.envrc)$/;
const LOGS = /^(.*\.log|nohup\.out|slurm-.*\.out|mlruns|lightning_logs)$/;
const WANDB_RUN = /^((offline-)?run-\d{8}_|latest-run$|debug.*\.log$)/;
const RESULT_SIGNS = ['bench_report.json', 'runs.csv'];

/** A tracked file such as hparams.env is settings, which an idea may change. */
export const isSecret = (path: string, isTracked = false): boolean =>
  (isTracked ? TRACKED_SECRETS : SECRETS).test(basename(path));

/** Hydra has a group of configs called wandb too, so further down that name is not enough. */
export function isLog(root: string, path: string, info: Stats): boolean {
  if (basename(path) !== 'wandb') return LOGS.test(basename(path));
  return (
    path === 'wandb' ||
    (info.isDirectory() && readdirSync(join(root, path)).some((name) => WANDB_RUN.test(name)))
  );
}

/** A file that says what its neighbours are. */
export const isSign = (path: string): boolean =>
  [...RESULT_SIGNS, ...ALL_RULES, 'pyvenv.cfg'].includes(basename(path)) || path.includes('conda-meta/');

export const isToolFile = (path: string): boolean => TOOL_FILES.test(basename(path));

export const isTooling = (path: string, info: Stats): boolean =>
  info.isDirectory() ? TOOL_FOLDERS.test(basename(path)) || isEnvironment(path) : isToolFile(path);

function startOf(path: string): string {
  const descriptor = openSync(path, 'r');
  const start = Buffer.alloc(32);
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString();
}

/** Whether this command's own output is being written to the file. */
const isRedirection = (info: Stats): boolean =>
  [1, 2]
    .map((descriptor) => fstatSync(descriptor))
    .some(({ dev, ino }) => dev === info.dev && ino === info.ino);

/** Written by pairgrid, under whatever --out or redirection, or by TensorBoard. */
export function isResult(path: string, info: Stats): boolean {
  const name = basename(path);
  if (name === RESULTS_FOLDER || name.startsWith('events.out.tfevents.')) return true;
  if (RESULT_NAMES.includes(name)) {
    if (RESULT_SIGNS.every((sign) => existsSync(join(dirname(path), sign)))) return true;
  }
  if (!info.isFile()) return false;
  return isRedirection(info) || (name.endsWith('.json') && startOf(path).includes('"report_version"'));
}
