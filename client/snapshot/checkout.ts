// Writes files to a scratch folder as git would check them out, through an index of our own.
import { existsSync, mkdirSync, mkdtempSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { TreeEntry } from '#shared/node/archive';
import { askGit, git, itemsOf, LINK_MODE, rowOf, SUBMODULE_MODE } from './git.ts';
import { isWithin } from './paths.ts';
import type { Repository } from './repository.ts';

/** No download by LFS, no file beside our index, and no sparse checkout. */
const PLAIN = [
  'filter.lfs.process=',
  'filter.lfs.smudge=',
  'filter.lfs.clean=',
  'filter.lfs.required=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.eol=lf',
];

/** Agents get the repository's own line ends, whatever this machine prefers. */
const checkoutConfig = [...PLAIN, 'core.autocrlf=false', 'core.symlinks=true'];

/** One commit of the repository or of a submodule. */
interface Tree {
  gitDir: string;
  commit: string;
  /** Where it is written. */
  folder: string;
  /** Where the user has it. */
  working: string;
}

export interface Checkout {
  /** The study's folder in it. */
  root: string;
  /** Every file of the commit under that, whether or not it was written. */
  paths: Set<string>;
  /** Submodules whose commit this machine lacks. */
  absent: Set<string>;
  gitDirs: string[];
}

const inTree = ({ gitDir, folder }: Tree): Record<string, string> => ({
  GIT_DIR: gitDir,
  GIT_WORK_TREE: folder,
});

/** It may have been moved or removed since, so its name in that commit leads to it too. */
function submoduleOf(parent: Tree, path: string, commit: string): Tree | undefined {
  const ask = (...args: string[]): string => askGit(parent.folder, args, { env: inTree(parent) }) ?? '';
  const name = itemsOf(ask('config', '-z', '--blob', `${parent.commit}:.gitmodules`, '--list'))
    .map((item) => /^submodule\.(.*)\.path\n(.*)$/s.exec(item))
    .find((match) => match?.[2] === path)?.[1];
  const homes = [parent.gitDir, resolve(parent.folder, ask('rev-parse', '--git-common-dir'))];
  const [folder, working] = [join(parent.folder, path), join(parent.working, path)];
  return [join(working, '.git'), ...homes.map((home) => join(home, 'modules', name ?? path))]
    .filter(existsSync)
    .map((gitDir) => ({ gitDir, commit, folder, working }))
    .find((tree) => askGit(parent.folder, ['cat-file', '-e', commit], { env: inTree(tree) }) !== undefined);
}

/** `isWanted` takes a path from the study's folder. */
export function checkOut(
  { top, gitDir, prefix }: Repository,
  commit: string,
  isWanted: (path: string) => boolean,
  scratch: string,
): Checkout {
  const base = mkdtempSync(join(scratch, 'commit-'));
  const root = resolve(base, 'files', prefix);
  const fromRoot = (file: string): string => relative(root, file).replaceAll(sep, '/');
  const trees: Tree[] = [{ gitDir, commit, folder: join(base, 'files'), working: top }];
  const files: { tree: Tree; path: string; file: string; isLink: boolean }[] = [];
  const absent = new Set<string>();
  mkdirSync(root, { recursive: true });
  for (const tree of trees) {
    const listing = git(tree.folder, ['ls-tree', '-r', '-z', tree.commit], { env: inTree(tree) });
    for (const { fields, path } of itemsOf(listing).map(rowOf)) {
      const [mode, , object = ''] = fields;
      const file = join(tree.folder, path);
      if (!isWithin(root, file)) continue;
      if (mode !== SUBMODULE_MODE) {
        files.push({ tree, path, file, isLink: mode === LINK_MODE });
        continue;
      }
      mkdirSync(file, { recursive: true });
      const submodule = submoduleOf(tree, path, object);
      if (submodule) trees.push(submodule);
      else absent.add(fromRoot(file));
    }
  }

  function write(chosen: typeof files): void {
    for (const [index, tree] of trees.entries()) {
      const input = chosen.filter((each) => each.tree === tree).map(({ path }) => path);
      if (input.length === 0) continue;
      const options = {
        config: checkoutConfig,
        env: { ...inTree(tree), GIT_INDEX_FILE: join(base, `index-${index}`) },
      };
      git(tree.folder, ['read-tree', '--no-recurse-submodules', tree.commit], options);
      git(tree.folder, ['checkout-index', '-f', '-z', '--stdin'], { ...options, input });
    }
  }
  write(files.filter(({ file, isLink }) => isLink || isWanted(fromRoot(file))));
  // A link is shipped as its target, which need not be wanted itself.
  const targets = files
    .filter(({ isLink }) => isLink)
    .map(({ file }) => resolve(dirname(file), readlinkSync(file)));
  write(files.filter(({ file }) => targets.some((target) => isWithin(target, file)) && !existsSync(file)));
  const paths = new Set(files.map(({ file }) => fromRoot(file)));
  return { root, paths, absent, gitDirs: trees.map((tree) => tree.gitDir) };
}

/** Those of a repository's files that a commit might not give back as they are. */
function convertible(top: string, paths: string[]): string[] {
  const setting = (name: string): string | undefined => askGit(top, ['config', '--type=bool-or-str', name]);
  if (setting('core.fileMode') === 'false' || (setting('core.autocrlf') ?? 'false') !== 'false') return paths;
  const attributes = ['text', 'eol', 'ident', 'filter', 'working-tree-encoding'];
  const answer = git(top, ['check-attr', '-z', '--stdin', ...attributes], { input: paths });
  const rows = [...answer.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  const set = rows.filter(([, , value = '']) => !['unspecified', 'unset', 'lfs'].includes(value));
  return [...new Set(set.map(([, path = '']) => path))];
}

/** Gives the folder that holds them. The new objects stay in `scratch`. */
function throughGit({ top }: Repository, input: string[], scratch: string): string {
  const base = mkdtempSync(join(scratch, 'working-'));
  mkdirSync(join(base, 'objects'));
  const objects = resolve(top, git(top, ['rev-parse', '--git-path', 'objects']).trimEnd());
  const env = {
    GIT_INDEX_FILE: join(base, 'index'),
    GIT_OBJECT_DIRECTORY: join(base, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
  };
  // Not a copy of the index, whose times and flags could hide an edit.
  const staged = itemsOf(git(top, ['ls-files', '--stage', '-z']));
  git(top, ['update-index', '-z', '--index-info'], { config: PLAIN, env, input: staged });
  git(top, ['update-index', '--add', '--replace', '-z', '--stdin'], { config: PLAIN, env, input });
  git(top, ['checkout-index', `--prefix=${base}/files/`, '-z', '--stdin'], {
    config: checkoutConfig,
    env,
    input,
  });
  return join(base, 'files');
}

/** The working tree's files with the line ends and modes that they will have once they are committed. */
export function asCommitted(
  root: string,
  entries: readonly TreeEntry[],
  repositories: readonly Repository[],
  scratch: string,
): TreeEntry[] {
  const reals = entries.map(({ path, isFolder }) => (isFolder ? '' : realpathSync(join(root, path))));
  const copies = new Map<string, string>();
  for (const repository of repositories) {
    const { top } = repository;
    const own = [...new Set(reals)].filter(
      (real) => real && repositories.findLast((each) => isWithin(each.top, real)) === repository,
    );
    const paths = convertible(
      top,
      own.map((real) => relative(top, real).replaceAll(sep, '/')),
    );
    const folder = paths.length > 0 ? throughGit(repository, paths, scratch) : '';
    for (const path of paths) copies.set(join(top, path), join(folder, path));
  }
  return entries.map((entry, index) => {
    const from = copies.get(reals[index] ?? '');
    return from ? { ...entry, from, bytes: statSync(from).size } : entry;
  });
}
