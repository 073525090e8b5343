// Facts about this copy of pairgrid.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const packageRoot: string = dirname(require.resolve('pairgrid/package.json'));

export const versionOf = (packageName: string): string => require(`${packageName}/package.json`).version;

export const VERSION: string = versionOf('pairgrid');

/** A built file, for a child process to run. */
export const builtFile = (path: string): string => join(packageRoot, 'dist', path);

/** Written by `scripts/prepare.mjs`. */
const build: { id: string; kit: string; tracks: Record<string, string> } = JSON.parse(
  readFileSync(builtFile('build.json'), 'utf8'),
);

/** The hash of the sources that this copy was built from. It tells apart two builds of one version. */
export const BUILD_ID: string = build.id;

/** The command among the built files. Installed systemd units and Slurm jobs name this path, so it never moves. */
export const PROGRAM = 'deploy/cli/main.js';

/** From the build, because this side never loads a track. */
export const builtinTrackNames = (): string[] => Object.keys(build.tracks);

export const SIMD_KERNELS = 'agent/runners/tfjs/simd/kernels.wasm';

/** Of what in this copy computes a TypeScript track's result, built in or else a user's. See `scripts/fingerprint.mjs`. */
export function kitDigest(builtinTrack?: string): string {
  const digest = builtinTrack ? build.tracks[builtinTrack] : build.kit;
  if (!digest) throw new Error(`There is no built-in track "${builtinTrack}".`);
  return digest;
}
