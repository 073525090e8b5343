// A Python script together with the project's own modules that it imports.
import { posix } from 'node:path';
import { PythonSource } from './python-source.ts';

/** The study's folder, seen from the script's own. */
export interface Surroundings {
  /** Nothing for a file that is not there, or is outside the study's folder. */
  read(path: string): string | undefined;
  /** The names in a folder. */
  list(folder: string): string[];
}

export const NO_SURROUNDINGS: Surroundings = { read: () => undefined, list: () => [] };

const MOST_MODULES = 300;
/** Where an absolute import may start: beside the script, or at the top of the project that it is in. */
const ROOTS = ['.', '..', '../..', '../../..'].flatMap((folder) => [folder, `${folder}/src`]);

/** Dotted names. That of an imported function or class matches no file, and does no harm. */
function importsOf({ skeleton }: PythonSource): string[] {
  const namesIn = (list: string): string[] => list.split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);
  const statements = skeleton.matchAll(/^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)/gm);
  return [...statements].flatMap(([, from, list = '']) =>
    from === undefined
      ? namesIn(list)
      : [from, ...namesIn(list).map((name) => `${from.replace(/\w$/, '$&.')}${name}`)],
  );
}

function pathsOf(module: string, importer: string): string[] {
  const [, dots = '', name = ''] = /^(\.*)(.*)$/.exec(module) ?? [];
  const roots = dots ? [posix.join(posix.dirname(importer), '../'.repeat(dots.length - 1))] : ROOTS;
  return roots
    .map((root) => posix.join(root, ...name.split('.')))
    .flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
}

/** All their code as one source, the script's first. `targets` are dotted names that a config has it load. */
export function programOf(
  script: PythonSource,
  { read }: Surroundings,
  targets: readonly string[] = [],
): PythonSource {
  const sources = new Map([['', script]]);
  const named = targets.map((target) => target.replace(/\.\w+$/, ''));
  for (const [importer, source] of sources) {
    for (const module of new Set([...importsOf(source), ...(importer ? [] : named)])) {
      for (const path of pathsOf(module, importer)) {
        if (sources.has(path) || sources.size > MOST_MODULES) break;
        const text = read(path);
        if (text !== undefined) sources.set(path, new PythonSource(text));
        if (text !== undefined) break;
      }
    }
  }
  return new PythonSource([...sources.values()].map(({ code }) => code).join('\n'));
}
