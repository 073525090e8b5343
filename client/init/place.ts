// Where a starter study goes: beside its script, unless the script needs files from a folder above.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { foldersFromTop, isWithin } from '../snapshot/paths.ts';
import { readSmallText } from './folder.ts';
import { extensionOf } from './languages.ts';
import { PythonSource } from './python-source.ts';

export interface Place {
  root: string;
  /** Its paths start from its own folder, so it has to run there. */
  runsBeside: boolean;
}

interface References {
  /** The first part of each imported name. */
  modules: string[];
  /** Words that may be relative paths. */
  paths: string[];
}

function referencesIn(file: string): References {
  const text = readSmallText(file);
  const isPython = extensionOf(file) === '.py';
  const code = isPython ? new PythonSource(text).code : text;
  const found = (pattern: RegExp): string[] => [...code.matchAll(pattern)].flatMap(([, name]) => name ?? []);
  return {
    modules: isPython ? found(/^[ \t]*(?:from|import) +(\w+)/gm) : [],
    // A shell needs no quotes.
    paths: found(
      extensionOf(file) === '.sh'
        ? /(?<=[\s"'=])(\.*[\w-]*[./][\w./-]*\w)/g
        : /["'`]((?:\.{1,2}\/)*\.?[\p{L}\p{N}_][\p{L}\p{N}_./-]*)["'`{$]/gu,
    ),
  };
}

/** The script's, and those of the modules beside it that it imports. */
function referencesOf(script: string): References {
  const files = new Set([script]);
  const all: References = { modules: [], paths: [] };
  for (const file of files) {
    const { modules, paths } = referencesIn(file);
    all.modules.push(...modules);
    all.paths = all.paths.concat(paths);
    for (const beside of modules.map((name) => join(dirname(script), `${name}.py`)).filter(existsSync))
      files.add(beside);
  }
  return all;
}

const modulesIn = (folder: string): string[] =>
  readdirSync(folder).flatMap((name) => (['', '.py'].includes(parse(name).ext) ? parse(name).name : []));

/** `script` and `current` have real folders. It looks no higher than the repository's top, or else `current`. */
export function placeFor(script: string, current: string): Place {
  const folder = dirname(script);
  const top = foldersFromTop(folder)[0] ?? (isWithin(current, folder) ? current : folder);
  const { modules, paths } = referencesOf(script);
  const near = paths.filter((path) => existsSync(join(folder, path)));
  const others = paths.filter((path) => !near.includes(path));
  const reached = near.map((path) => join(folder, path)).filter((path) => isWithin(top, path));
  const own = modulesIn(folder);
  const imported = modules.filter((name) => !own.includes(name));

  let place = { root: folder, runsBeside: false };
  for (let inner = folder; inner !== top; inner = dirname(inner)) {
    const root = dirname(inner);
    // A string that is only the name of the script's folder shows nothing.
    const fromRoot = others.filter(
      (path) => existsSync(join(root, path)) && !isWithin(join(root, path), folder),
    );
    const isNeeded =
      fromRoot.length > 0 ||
      modulesIn(root).some((name) => imported.includes(name)) ||
      reached.some((path) => isWithin(root, path) && !isWithin(inner, path));
    if (isNeeded) place = { root, runsBeside: new Set(near).size > new Set(fromRoot).size };
  }
  return place;
}
