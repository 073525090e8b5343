// How the files of a repository differ from a commit's.
import { existsSync, statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import { RESULTS_FOLDER } from '#shared/node/folders';
import { askGit, itemsOf } from './git.ts';
import { isLog, isResult, isSecret, isToolFile, isTooling } from './not-code.ts';
import type { GitFiles, Repository } from './repository.ts';
import { isSelected, type Selection } from './selection.ts';

/** Whether a snapshot differs from the commit that is checked out. `shipped` has its files' absolute paths. */
export function isDirty(
  git: GitFiles,
  root: string,
  selection: Selection,
  shipped: readonly string[],
): boolean {
  function isMissed(file: string): boolean {
    const path = relative(root, file).replaceAll(sep, '/');
    return (
      !existsSync(file) &&
      isSelected(selection, path) &&
      !isToolFile(path) &&
      !path.startsWith(`${RESULTS_FOLDER}/`)
    );
  }
  return (
    shipped.some((file) => git.changed.has(file) || git.ignored.has(file)) || [...git.changed].some(isMissed)
  );
}

/** From `folder`, between two commits, or between one and the working tree's tracked files. */
export function editedPaths(folder: string, commits: readonly string[]): string[] {
  // Not "git diff", which writes to the index. A file that was only touched has no line here.
  const command = commits.length > 1 ? ['diff-tree', '-r'] : ['diff-index'];
  const flags = ['--numstat', '--relative', '--no-renames', '-z'];
  return itemsOf(askGit(folder, [...command, ...flags, ...commits, '--']) ?? '')
    .filter((row) => !row.startsWith('0\t0\t'))
    .map((row) => row.replace(/^\S+\t\S+\t/, ''));
}

export const untrackedPaths = (folder: string, ...flags: string[]): string[] =>
  itemsOf(askGit(folder, ['ls-files', '--others', '--exclude-standard', '-z', ...flags]) ?? '');

/** Untracked files and folders that a study at `top` would ship. */
function newCode(top: string): string[] {
  return untrackedPaths(top, '--directory', '--no-empty-directory')
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => {
      const file = join(top, path);
      const info = existsSync(file) && statSync(file);
      return (
        info && !(isSecret(file) || isTooling(file, info) || isResult(file, info) || isLog(top, path, info))
      );
    });
}

/** What differs between two sides outside the study's folder, by its path from there. Undefined is the working tree. */
export function changesOutside({ top, prefix }: Repository, one?: string, other?: string): string[] {
  if (prefix === '' || one === other) return [];
  const commits = [one, other].flatMap((commit) => commit ?? []);
  return [...editedPaths(top, commits), ...(commits.length === 1 ? newCode(top) : [])]
    .filter((path) => !path.startsWith(prefix) && !prefix.startsWith(`${path}/`) && !isToolFile(path))
    .map((path) => posix.relative(`/${prefix}`, `/${path}`));
}
