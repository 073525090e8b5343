// The peers' Python environment, which pairgrid's Python shards use too.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '#shared/node/installation';
import { inFolder, timed } from './measure.mjs';

const PREFIX = join(packageRoot, '.cache', 'peers');
const PACKAGES =
  'python=3.12 pytorch-cpu dask-core distributed optuna ray-default pandas pyarrow tensorboardx';

export const PYTHON = join(PREFIX, 'bin', 'python');
export const WORK = join(packageRoot, 'bench', 'work');

export function condaEnvironment(prefix, proof, packages) {
  if (existsSync(join(prefix, proof))) return;
  console.error(`Installing ${packages} from conda-forge...`);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge'];
  try {
    execFileSync('micromamba', [...args, ...packages.split(' ')], { stdio: ['ignore', 2, 2] });
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    console.error('The benchmark gets its peers with micromamba. Install that, and run this again.');
    process.exit(2);
  }
}

export const installPeers = () => condaEnvironment(PREFIX, 'bin/ray', PACKAGES);

export function peerVersions() {
  const program =
    'from importlib.metadata import version; print(", ".join(f"{n} {version(n)}" for n in "ray dask optuna torch".split()))';
  return execFileSync(PYTHON, ['-c', program], { encoding: 'utf8' }).trim();
}

/** Runs a script of bench/ in an empty home. Its last line of output is JSON. */
export const runPeer = (script, args, variables = {}) =>
  inFolder(async (home) => {
    writeFileSync(join(home, 'ray_bootstrap_config.yaml'), 'provider: {type: local}\n');
    const env = {
      PATH: `${join(PREFIX, 'bin')}:${process.env.PATH}`,
      HOME: home,
      TMPDIR: home,
      PYTHONPATH: `${WORK}:${join(packageRoot, 'bench', 'peers')}`,
      RAY_USAGE_STATS_ENABLED: '0',
      RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER: '0',
      ...variables,
    };
    const { seconds, stdout } = await timed(PYTHON, [join(packageRoot, 'bench', script), ...args], {
      cwd: home,
      env,
    });
    return { commandSeconds: seconds, ...JSON.parse(stdout.trim().split('\n').at(-1)) };
  });
