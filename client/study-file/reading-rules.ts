// A study's `extract`, `reduce` and `diverged_if`.

import type { Reading } from '#shared/model/reading';
import { compilePattern } from '#shared/reading/printed/patterns';
import { messageOf } from '#shared/util/errors';
import type { Path } from './layer.ts';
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

export function readingOf(source: StudySource): Reading {
  const { extract = {}, reduce = {}, diverged_if: divergedIf } = source.file;
  for (const [name, pattern] of Object.entries(extract)) checkPattern(source, ['extract', name], pattern);
  if (divergedIf !== undefined) checkPattern(source, ['diverged_if'], divergedIf);
  // Spelling out the default is no change of code.
  return {
    extract,
    reduce: Object.fromEntries(Object.entries(reduce).filter(([, rule]) => rule !== 'last')),
    divergedIf,
  };
}
