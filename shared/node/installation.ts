// Facts about this copy of pairgrid.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { hashData, sha256 } from './hash.ts';

const require = createRequire(import.meta.url);

export const packageRoot: string = dirname(require.resolve('pairgrid/package.json'));

export const versionOf = (packageName: string): string => require(`${packageName}/package.json`).version;

export const VERSION: string = versionOf('pairgrid');

/** A built file, for a child process to run. */
export const builtFile = (path: string): string => join(packageRoot, 'dist', path);

/** Written by `scripts/prepare.mjs`. */
const build: { id: string } = JSON.parse(readFileSync(builtFile('build.json'), 'utf8'));

/** The hash of the sources that this copy was built from. It tells apart two builds of one version. */
export const BUILD_ID: string = build.id;

/** The command among the built files. Installed systemd units and Slurm jobs name this path, so it never moves. */
export const PROGRAM = 'deploy/cli/main.js';

const scriptsIn = (folder: string): string[] =>
  readdirSync(builtFile(folder))
    .filter((file) => file.endsWith('.js'))
    .sort();

/** Read from the files, because this side never loads a track. */
export const builtinTrackNames = (): string[] =>
  scriptsIn('tracks')
    .map((file) => file.slice(0, -'.js'.length))
    .filter((name) => name !== 'index');

export const SIMD_KERNELS = 'agent/runners/tfjs/simd/kernels.wasm';

/** The runner's files that load a backend or replace a part of one. */
const COMPUTES = /^(wasm|tensorflow|webgpu|gradients|common-js|replica)/;

/** Of what in this copy computes a TypeScript track's result: the kit, its libraries and, if built in, the track. */
export function kitDigest(builtinTrack?: string): string {
  const files = [
    ...['tracks/kit', 'tracks/kit/stock'].flatMap((folder) =>
      scriptsIn(folder).map((file) => `${folder}/${file}`),
    ),
    ...scriptsIn('agent/runners/tfjs').flatMap((file) =>
      COMPUTES.test(file) ? `agent/runners/tfjs/${file}` : [],
    ),
    'shared/random.js',
    ...(builtinTrack ? [`tracks/${builtinTrack}.js`] : []),
  ];
  const libraries = ['@tensorflow/tfjs-core', '@tensorflow/tfjs-backend-wasm', 'fft.js', 'jstat'].map(
    versionOf,
  );
  return hashData([
    libraries,
    sha256(readFileSync(builtFile(SIMD_KERNELS))),
    files.map((file) => readFileSync(builtFile(file), 'utf8').replaceAll('\r\n', '\n')),
  ]);
}
