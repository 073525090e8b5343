// The TensorFlow backend on the CPU, installed once into a home of the benchmark's own.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '#shared/node/installation';
import { condaEnvironment } from './peers.mjs';
import { PAIRGRID } from './pool.mjs';

const LIBRARY = join(packageRoot, '.cache', 'libtensorflow');

export const TENSORFLOW_HOME = join(packageRoot, '.cache', 'bench-home');

export function installTensorflow() {
  condaEnvironment(LIBRARY, 'lib/libtensorflow.so', 'libtensorflow=2.15.0=cpu*');
  if (existsSync(join(TENSORFLOW_HOME, 'backends'))) return;
  execFileSync(process.execPath, [PAIRGRID, 'setup', 'tensorflow', '--libtensorflow', LIBRARY], {
    env: { ...process.env, PAIRGRID_HOME: TENSORFLOW_HOME },
    stdio: ['ignore', 2, 2],
  });
}
