// Loads a user's TypeScript track. `pairgrid` means this very copy, so the folder needs no node_modules.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Message, type Plugin, stop } from 'esbuild';
import { builtFile } from '#shared/node/installation';
import { InputError } from '#shared/util/errors';
import type { Track } from '#tracks/kit/index';

const ownModules: Plugin = {
  name: 'pairgrid',
  setup({ onResolve }) {
    const external = (path: string) => () => ({ path: pathToFileURL(path).href, external: true });
    onResolve({ filter: /^pairgrid$/ }, external(builtFile('tracks/kit/index.js')));
    onResolve(
      { filter: /^@tensorflow\/tfjs-core$/ },
      external(createRequire(import.meta.url).resolve('@tensorflow/tfjs-core')),
    );
  },
};

function compileError({ text, location }: Message): InputError {
  const isPackage = /^Could not resolve "[^.]/.test(text);
  const fix = isPackage ? ' Install it here, and have agents do the same with "setup: npm ci".' : '';
  return new InputError(`${location ? `${location.file}:${location.line}: ` : ''}${text}.${fix}`);
}

async function compile(file: string, outfile: string): Promise<void> {
  const path = resolve(file);
  const url = JSON.stringify(pathToFileURL(path).href);
  try {
    await build({
      entryPoints: [path],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: 'node20',
      sourcemap: 'inline',
      logLevel: 'silent',
      // A tsconfig.json above the folder is not shipped, so none may change the result.
      tsconfigRaw: {},
      plugins: [ownModules],
      define: { 'import.meta.url': url, 'import.meta.dirname': JSON.stringify(dirname(path)) },
      // For CommonJS packages that the track imports.
      banner: { js: `const require = process.getBuiltinModule('module').createRequire(${url});` },
    });
  } catch (error) {
    const [first] = (error as { errors?: Message[] }).errors ?? [];
    throw first ? compileError(first) : error;
  } finally {
    await stop();
  }
}

export async function loadTrackFile(file: string): Promise<Track<Record<string, unknown>>> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'pairgrid-')));
  try {
    const compiled = join(folder, 'track.mjs');
    await compile(file, compiled);
    process.setSourceMapsEnabled(true);
    const { default: track } = await import(pathToFileURL(compiled).href);
    if (typeof track?.run === 'function') return track;
    throw new InputError(
      `${file} does not export a track. End it with: export default defineTrack({ name, metric, run })`,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
