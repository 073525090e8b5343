// Runs git, in ways that change nothing in the user's repository.
import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { codeOf, InputError } from '#shared/util/errors';

export class GitError extends InputError {}

/** A git hook sets these for its own repository and index. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|DIFF_OPTS|\w+_PATHSPECS)$/;

export interface GitOptions {
  config?: readonly string[];
  env?: Record<string, string>;
  /** Each is ended with a NUL. */
  input?: readonly string[];
  /** An exit status that is no failure, besides 0. */
  accepts?: number;
}

export function git(folder: string, args: string[], options: GitOptions = {}): string {
  const { config = [], env, input = [], accepts } = options;
  const settings = [`core.hooksPath=${devNull}`, ...config].flatMap((setting) => ['-c', setting]);
  const outer = Object.entries(process.env).filter(([name]) => !INHERITED.test(name));
  const { status, stdout, stderr, error } = spawnSync('git', ['--no-optional-locks', ...settings, ...args], {
    cwd: folder,
    env: { ...Object.fromEntries(outer), ...env },
    input: input.map((item) => `${item}\0`).join(''),
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0 || status === accepts) return stdout;
  throw new GitError(
    codeOf(error) === 'ENOENT'
      ? 'git is not installed'
      : `git ${args[0]} says: ${stderr?.trim() || error?.message}`,
  );
}

/** Without the last line end. Undefined where git says no. */
export function askGit(folder: string, args: string[], options?: GitOptions): string | undefined {
  try {
    return git(folder, args, options).replace(/\n$/, '');
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** The items of an answer to -z. */
export const itemsOf = (output: string): string[] => output.split('\0').filter(Boolean);

/** An item of `ls-files --stage` or `ls-tree`: its fields, a tab, and its path. */
export function rowOf(item: string): { fields: string[]; path: string } {
  const tab = item.indexOf('\t');
  return { fields: item.slice(0, tab).split(' '), path: item.slice(tab + 1) };
}

export const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';
