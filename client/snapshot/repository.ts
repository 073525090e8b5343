// What git knows of a folder: the repository around it, its refs, and the state of its files.
import { basename, dirname, join, resolve } from 'node:path';
import { askGit, GitError, git, itemsOf, rowOf, SUBMODULE_MODE } from './git.ts';
import { foldersFromTop } from './paths.ts';

export interface Repository {
  top: string;
  gitDir: string;
  /** From `top` to the folder that was asked about. It is empty, or ends with a slash. */
  prefix: string;
}

/** Throws a GitError outside a repository. */
export function repositoryOf(folder: string): Repository {
  const answer = git(folder, ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--show-prefix']);
  const [top = '', gitDir = '', prefix = ''] = answer.split('\n');
  return { top: resolve(top), gitDir, prefix };
}

export function findRepository(folder: string): Repository | undefined {
  try {
    return foldersFromTop(folder).length > 0 ? repositoryOf(folder) : undefined;
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

export function commitOf(folder: string, ref: string): string | undefined {
  const resolveName = (name: string): string | undefined =>
    name.startsWith('-') ? undefined : askGit(folder, ['rev-parse', '--verify', '--quiet', name]);
  // In two steps, because a search such as ":/fix" would take the suffix for its own.
  const object = resolveName(ref);
  return object && /^\w+$/.test(object) ? resolveName(`${object}^{commit}`) : undefined;
}

export const refNames = (folder: string): string[] =>
  git(folder, ['for-each-ref', '--sort=-creatordate', '--format=%(refname:short)'])
    .split('\n')
    .filter(Boolean);

export const isTrackedFile = (file: string): boolean =>
  Boolean(askGit(dirname(file), ['ls-files', '--', `:(literal)${basename(file)}`]));

/** The remote's default, or else one of the usual names, or else the current branch. */
export function defaultBranch(folder: string): string | undefined {
  const shortName = (ref: string): string | undefined =>
    askGit(folder, ['symbolic-ref', '--short', '-q', ref]);
  const remote = shortName('refs/remotes/origin/HEAD');
  const usual = ['main', 'master', askGit(folder, ['config', 'init.defaultBranch']), 'trunk', 'develop'];
  const names = refNames(folder);
  const branches = git(folder, ['for-each-ref', '--format=%(refname:short)', 'refs/heads']).split('\n');
  const current = shortName('HEAD');
  const [other, another] = branches.filter((name) => name && name !== current);
  // Of two branches, the one that the other grew from.
  const base =
    other && !another && askGit(folder, ['merge-base', '--is-ancestor', other, 'HEAD']) === '' && other;
  return [remote?.replace('origin/', ''), remote, ...usual, base || current].find(
    (name) => name && names.includes(name),
  );
}

/** macOS lists a name's accents apart from its letters, and git joins them. */
class Paths extends Set<string> {
  override add = (path: string): this => super.add(resolve(path).normalize());
  override has = (path: string): boolean => super.has(path.normalize());
}

/** By absolute path, for one repository and those inside it. */
export class GitFiles {
  /** With the folders that hold them. */
  readonly tracked = new Paths();
  /** An ignored folder stands for all that is in it. */
  readonly ignored = new Paths();
  /** Unlike the commit that is checked out, or untracked. */
  readonly changed = new Paths();
  readonly submodules = new Paths();
  readonly repositories: Repository[] = [];

  /** False where git has no say over the folder. */
  read(folder: string): boolean {
    const repository = findRepository(folder);
    if (!repository) return false;
    const rows = itemsOf(git(folder, ['ls-files', '--stage', '-z'])).map(rowOf);
    // A study in an ignored scratch folder would otherwise have no files at all.
    if (rows.length === 0 && repository.prefix && askGit(folder, ['check-ignore', '.'])) return false;
    for (const { fields, path } of rows) {
      if (fields[0] === SUBMODULE_MODE) this.submodules.add(join(folder, path));
      for (let inner = path; inner !== '.'; inner = dirname(inner)) this.tracked.add(join(folder, inner));
    }
    const flags = [
      '--porcelain',
      '-z',
      '-uall',
      '--ignored=matching',
      '--ignore-submodules=dirty',
      '--no-renames',
    ];
    for (const item of itemsOf(git(folder, ['status', ...flags, '.'])))
      (item.startsWith('!!') ? this.ignored : this.changed).add(join(repository.top, item.slice(3)));
    this.repositories.push(repository);
    return true;
  }
}
