// A study's `metrics_from`, `extract`, `reduce`, `diverged_if` and `derive`.

import { FOLDER_PLACEHOLDERS } from '#shared/model/placeholders';
import type { Reading } from '#shared/model/reading';
import { compilePattern } from '#shared/reading/printed/patterns';
import { messageOf } from '#shared/util/errors';
import { derivationsOf } from './derive.ts';
import type { Path } from './layer.ts';
import { leavesFolder, listOf } from './run-keys.ts';
import type { StudySource } from './source.ts';

function checkPattern(source: StudySource, path: Path, pattern: string): void {
  let matchesAnything = false;
  try {
    matchesAnything = compilePattern(pattern).test('');
  } catch (error) {
    source.fail(
      path,
      `is not a regular expression (${messageOf(error)}). Put a backslash before a plain bracket.`,
    );
  }
  if (matchesAnything) source.fail(path, 'matches even an empty line. Give some of the text to look for.');
}

const FOLDER = new RegExp(`^\\{(${FOLDER_PLACEHOLDERS.join('|')})\\}(/+|$)`);

function metricsFromOf(source: StudySource, cwd: string): Reading['metricsFrom'] {
  const patterns = listOf(source.file.metrics_from);
  const fail = (problem: string): never => source.fail(['metrics_from'], problem);
  for (const pattern of patterns) {
    const bare = pattern.replace(/^!/, '');
    const inner = bare.replace(FOLDER, './');
    const [placeholder] = /\{[^{}]*\}/.exec(inner) ?? [];
    if (placeholder)
      fail(
        `has ${placeholder} in "${pattern}", but a pattern may only start with {output} or {checkpoint}. Write * for a part that varies, and list alternatives one by one.`,
      );
    if (leavesFolder(inner === bare ? cwd : '', inner))
      fail(
        `has "${pattern}", which is outside the run's own folders, so runs would read each other's numbers. Have the code write to a relative path or to {output}, and name that.`,
      );
  }
  if (patterns.length === 0) return undefined;
  if (patterns.every((pattern) => pattern.startsWith('!')))
    fail('only leaves files out. Name those to read as well, such as [runs].');
  return patterns;
}

/** `cwd` is where the code runs, within its snapshot. */
export function readingOf(source: StudySource, cwd = ''): Reading {
  const { extract = {}, reduce = {}, diverged_if: divergedIf } = source.file;
  for (const [name, pattern] of Object.entries(extract)) checkPattern(source, ['extract', name], pattern);
  if (divergedIf !== undefined) checkPattern(source, ['diverged_if'], divergedIf);
  const { derive } = derivationsOf(source);
  const metricsFrom = metricsFromOf(source, cwd);
  // Spelling out the default is no change of code.
  return {
    extract,
    reduce: Object.fromEntries(Object.entries(reduce).filter(([, rule]) => rule !== 'last')),
    divergedIf,
    ...(derive && { derive }),
    ...(metricsFrom && { metricsFrom }),
  };
}
