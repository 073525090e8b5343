// A study's `command`, `python`, `setup` and `data`, checked against its systems and its folder.

import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { staysInside } from '#shared/model/code';
import { keysOf } from '#shared/model/config';
import { argumentText, placeholdersOf } from '#shared/model/placeholders';
import { isEnvironment } from '#shared/node/environments';
import { didYouMean } from '#shared/util/suggest';
import { isSecret } from '../snapshot/not-code.ts';
import type { SystemDesign } from './design.ts';
import type { Path } from './layer.ts';
import type { StudySource } from './source.ts';
import { shellScriptOf, splitWords, WordsError } from './words.ts';

export type EntryPoint =
  { kind: 'command'; words: string[] } | { kind: 'python'; file: string; function: string };

export function wordsOf(source: StudySource, path: Path, written: string | (string | number)[]): string[] {
  try {
    return Array.isArray(written) ? written.map(String) : splitWords(written);
  } catch (error) {
    if (!(error instanceof WordsError)) throw error;
    return source.fail(path, error.message);
  }
}

/** The path of an existing file or folder inside `root`, relative to it and with `/` separators. */
export function innerPath(source: StudySource, path: Path, root: string, written: string): string {
  const typed = isAbsolute(written)
    ? relative(root, written).replaceAll(sep, '/')
    : written.replaceAll('\\', '/');
  const inner = posix.normalize(typed).replace(/\/+$/, '');
  if (!staysInside(inner) || inner.startsWith('~')) {
    source.fail(
      path,
      `names ${written}, which is not inside the study's folder. Move it there, or for data, link it there with ln -s.`,
    );
  }
  if (!existsSync(join(root, inner)))
    source.fail(path, `names ${written}, which is not in ${root}. Paths are relative to the study file.`);
  return inner;
}

export function dataPaths(source: StudySource, root: string): string[] {
  const paths = [source.file.data ?? []].flat().map((written, index) => {
    if (isSecret(written))
      source.fail(
        ['data', index],
        `names ${written}, and such files are never shipped. Set its variables on each agent.`,
      );
    return innerPath(source, ['data', index], root, written);
  });
  return [...new Set(paths)].filter((path) => !paths.some((outer) => path.startsWith(`${outer}/`))).sort();
}

function checkPlaceholders(
  source: StudySource,
  path: Path,
  words: string[],
  { name, configs }: SystemDesign,
): void {
  const keys = keysOf(configs);
  for (const key of new Set(placeholdersOf(words))) {
    if (key === 'system' || key === 'seed' || configs.every((config) => Object.hasOwn(config, key))) continue;
    if (!/^[\p{L}\p{N}_./-]+$/u.test(key))
      source.fail(path, 'has a { that starts no placeholder such as {lr}. Write a plain brace as {{.');
    const hint = keys.includes(key)
      ? 'Give it to all its configs.'
      : `Add it to "grid". ${didYouMean(key, ['system', 'seed', ...keys])}`;
    source.fail(path, `uses {${key}}, which a config of ${name} lacks. ${hint}`);
  }

  const script = shellScriptOf(words);
  for (const key of placeholdersOf(script === undefined ? [] : [script])) {
    const values = key === 'system' ? [name] : configs.map((config) => argumentText(config[key] ?? '0'));
    const unsafe = values.find((value) => !/^[\w.,:+=@%/-]+$/.test(value));
    if (unsafe === undefined) continue;
    source.fail(
      path,
      `puts {${key}} in a shell's script, where "${unsafe}" would be syntax. Pass it as an argument: sh -c '… "$1"' sh {${key}}`,
    );
  }
}

/** A shard runs in a copy of the folder, so a path that misses that copy is wrong, or reads code that is not frozen. */
function checkPaths(source: StudySource, path: Path, root: string, words: string[]): void {
  const live = words.find((word) => word.startsWith(root + sep) && !isEnvironment(dirname(dirname(word))));
  if (live)
    source.fail(path, `names ${live}, which would bypass the snapshot. Write it as ${relative(root, live)}.`);
  const [program = '', script = ''] = words;
  if (!/^python[\d.]*$/.test(program) || !/^[^{]*\.py$/.test(script) || isAbsolute(script)) return;
  if (script.startsWith('..'))
    source.fail(
      path,
      `runs ${script}, which is outside the study's folder. Put the study file beside or above the script.`,
    );
  // A setup may yet make it.
  if (source.file.setup === undefined) innerPath(source, path, root, script);
}

function pythonEntry(source: StudySource, path: Path, root: string, written: string): EntryPoint {
  const [, module, name] = /^(.+):([\p{L}_][\p{L}\p{N}_]*)$/u.exec(written.trim()) ?? [];
  if (!module || !name)
    return source.fail(
      path,
      'must be FILE:FUNCTION, such as train.py:run. To choose an interpreter, use --python.',
    );
  const file = module.endsWith('.py') ? module : `${module.replaceAll('.', '/')}.py`;
  return { kind: 'python', file: innerPath(source, path, root, file), function: name };
}

/** The system's own, or else the study's. */
export function entryPointOf(source: StudySource, root: string, system: SystemDesign): EntryPoint {
  const { runsAs: name = system.name } = system;
  const own = source.file.systems?.[name];
  const hasOwn = own?.command !== undefined || own?.python !== undefined;
  const { command, python } = hasOwn ? own : source.file;
  const at = (key: string): Path => (hasOwn ? ['systems', name, key] : [key]);
  if (command !== undefined && python !== undefined)
    source.fail(at('python'), 'and "command" are both given. Keep one of them.');
  if (python !== undefined) {
    if (source.file.extract)
      source.fail(['extract'], 'reads the output of a "command". A "python" function returns its metrics.');
    return pythonEntry(source, at('python'), root, python);
  }
  if (command === undefined) {
    return source.fail(
      ['command'],
      `is missing, so ${system.name} has nothing to run. Give "command", "python" or "track".`,
    );
  }
  const words = wordsOf(source, at('command'), command);
  checkPlaceholders(source, at('command'), words, system);
  checkPaths(source, at('command'), root, words);
  return { kind: 'command', words };
}
