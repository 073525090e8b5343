// Finds the script that a starter study is for, and checks that it can be run.
import { readdirSync, type Stats, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { InputError } from '#shared/util/errors';
import { clip } from '#shared/util/text';
import { extensionOf, INTERPRETERS, isTrack } from './languages.ts';

const HELPER = /^(?:[._]|test_|(?:setup|conftest)\.py$)|(?:_test|\.test|\.config|\.d)\.\w+$/;

const isKnownKind = (path: string): boolean => isTrack(path) || extensionOf(path) in INTERPRETERS;

/** The only script in a folder, or else the only one called train, or else main. */
function obviousScript(folder: string): string {
  const scripts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && isKnownKind(entry.name) && !HELPER.test(entry.name))
    .map(({ name }) => name)
    .sort();
  const called = (stem: string): string[] => scripts.filter((name) => parse(name).name === stem);
  const likeliest = [called('train'), called('main'), scripts].find((names) => names.length > 0) ?? [];
  const [only] = likeliest;
  if (only && likeliest.length === 1) return join(folder, only);
  const where = folder === '.' ? 'this folder' : folder;
  const found = only
    ? `several scripts in ${where}: ${clip(scripts.join(', '), 300)}`
    : `no script in ${where}`;
  throw new InputError(
    `Found ${found}. Name one, as in "pairgrid init ${only ? join(folder, only) : 'train.py'}".`,
  );
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch {
    throw new InputError(`Cannot find ${path}. Check the path.`);
  }
}

/** `given` is a script, or a folder to look in. */
export function findScript(given: string): string {
  const script = statOf(given).isDirectory() ? obviousScript(given) : given;
  const executable = (statOf(script).mode & 0o111) !== 0 || /\.exe$/i.test(script);
  if (isKnownKind(script) || executable) return script;
  throw new InputError(
    `Cannot tell how to run ${script}. Name a .py, .sh, .R, .jl, .js or .ts file, or make this one executable.`,
  );
}
