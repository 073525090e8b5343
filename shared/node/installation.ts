// Facts about this copy of pairgrid.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { hashData } from './hash.ts';

const require = createRequire(import.meta.url);

export const packageRoot: string = dirname(require.resolve('pairgrid/package.json'));

export const versionOf = (packageName: string): string => require(`${packageName}/package.json`).version;

export const VERSION: string = versionOf('pairgrid');

/** A built file, for a child process to run. */
export const builtFile = (path: string): string => join(packageRoot, 'dist', path);

/** Changes with anything in this copy that can change a built-in track's result. */
export function builtinDigest(): string {
  const folders = ['tracks', 'agent/runners/tfjs'];
  const files = folders
    .flatMap((folder) =>
      readdirSync(builtFile(folder), { recursive: true, encoding: 'utf8' }).map(
        (file) => `${folder}/${file}`,
      ),
    )
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => file.endsWith('.js'))
    .concat('shared/random.js', 'shared/stats/distributions.js')
    .sort();
  return hashData(files.map((file) => readFileSync(builtFile(file), 'utf8').replaceAll('\r\n', '\n')));
}
