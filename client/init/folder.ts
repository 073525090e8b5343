// What a starter study takes from its folder: the files to ship, and the branch to compare them with.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '#shared/model/limits';
import { InputError } from '#shared/util/errors';
import { CodeList } from '../snapshot/code-list.ts';
import { askGit, itemsOf } from '../snapshot/git.ts';
import { defaultBranch, findRepository } from '../snapshot/repository.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { isStudyFile } from '../study-file/recognise.ts';
import { type NeededFiles, neededFiles } from './needed-files.ts';

export interface Survey {
  /** Undefined where the folder is too large to look through. */
  code?: NeededFiles;
  /** The default branch, if the working tree's code differs from it, and the script as it is there. */
  baseline?: { ref: string; script: string };
}

function shippable(root: string, studyFile: string): string[] | undefined {
  try {
    const { entries } = takeSnapshot(root, { excluded: [studyFile], isStudyFile });
    return entries.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function baselineOf(root: string, script: string, isCode: (path: string) => boolean): Survey['baseline'] {
  const ref = findRepository(root) && defaultBranch(root);
  const text = ref && askGit(root, ['cat-file', 'blob', `${ref}:./${script}`]);
  if (!ref || text === undefined) return undefined;
  const paths = (...args: string[]): string[] => itemsOf(askGit(root, args) ?? '');
  // Not "git diff", which writes to the index. A file that was only touched has no line here.
  const edited = paths('diff-index', '--numstat', '--relative', '--no-renames', '-z', ref, '--')
    .filter((row) => !row.startsWith('0\t0\t'))
    .map((row) => row.replace(/^\S+\t\S+\t/, ''));
  return [...edited, ...paths('ls-files', '--others', '--exclude-standard', '-z')].some(isCode)
    ? { ref, script: text }
    : undefined;
}

/** `script` is relative to `root`. */
export function survey(root: string, studyFile: string, script: string): Survey {
  const files = shippable(root, studyFile);
  function read(path: string): string {
    const text = statSync(join(root, path)).size > MiB ? '' : readFileSync(join(root, path), 'utf8');
    return text.includes('\0') ? '' : text;
  }
  const code = files && neededFiles(script, files, read);
  const list = new CodeList(code?.patterns ?? [script]);
  const isCode = (path: string): boolean =>
    list.lists(path) || (files ?? []).some((file) => file.startsWith(`${path}/`) && list.lists(file));
  return { code, baseline: baselineOf(root, script, isCode) };
}
