// Which files of a study's folder are its code.

import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { limits } from '#shared/model/limits';
import type { TreeEntry } from '#shared/node/archive';
import { RESULTS_FOLDER } from '#shared/node/folders';
import { InputError } from '#shared/util/errors';
import { count, formatBytes } from '#shared/util/text';
import type { Checkout } from './checkout.ts';
import type { CodeList } from './code-list.ts';
import { ALL_RULES, type IgnoreRules, isIgnored, OWN_RULES, readRules, rulesAbove } from './ignore-rules.ts';
import { isLog, isResult, isSecret, isToolFile, isTooling } from './not-code.ts';
import { isWithin } from './paths.ts';
import { GitFiles, type Repository } from './repository.ts';

export interface Snapshot {
  entries: TreeEntry[];
  /** What the code might miss, and could get with `data:`. */
  leftOut: string[];
  /** Links that lead out of the folder, which are among `leftOut`. */
  outsideLinks: string[];
  /** In a repository, what looks like a log and is not tracked. These are among `leftOut` too. */
  logs: string[];
  /** Submodules that would be shipped, if this machine had their files. */
  absent: string[];
  /** The one around the folder, and those inside it. Empty where git has no say. */
  repositories: Repository[];
  /** The files differ from the commit that is checked out. */
  dirty: boolean;
}

export const totalBytes = (entries: readonly TreeEntry[]): number =>
  entries.reduce((sum, entry) => sum + entry.bytes, 0);

function tooLarge(
  label: string,
  entries: readonly TreeEntry[],
  weigh: (entry: TreeEntry) => number,
  limit: string,
): InputError {
  const byTop = new Map<string, TreeEntry[]>();
  for (const entry of entries.filter(({ isFolder }) => !isFolder)) {
    const top = entry.path.replace(/\/.*/s, '/');
    if (!byTop.get(top)?.push(entry)) byTop.set(top, [entry]);
  }
  const weight = (group: TreeEntry[]): number => group.reduce((sum, entry) => sum + weigh(entry), 0);
  const describe = ([top, group]: [string, TreeEntry[]]): string => {
    const largest = group.reduce((a, b) => (b.bytes > a.bytes ? b : a));
    const inside = top.endsWith('/')
      ? ` (${count(group.length, 'file')}; the largest is ${largest.path})`
      : '';
    return `  ${formatBytes(totalBytes(group)).padStart(10)}  ${top}${inside}`;
  };
  const largest = [...byTop].sort(([, a], [, b]) => weight(b) - weight(a)).slice(0, 5);
  return new InputError(
    [
      `The snapshot of ${label} is over the limit of ${limit}. Its largest paths:`,
      ...largest.map(describe),
      'List inputs under "data:" in the study, and what the code does not need in .gitignore or .pairgridignore. Or list only what it needs under "code:".',
    ].join('\n'),
  );
}

/** Follows links. Undefined for one that leads nowhere. */
function infoOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function checkBytes(label: string, entries: readonly TreeEntry[]): void {
  if (totalBytes(entries) > limits.snapshotBytes)
    throw tooLarge(label, entries, (entry) => entry.bytes, formatBytes(limits.snapshotBytes));
}

export interface Selection {
  /** Paths from the study's folder that are shipped otherwise, or not at all. */
  excluded: readonly string[];
  isStudyFile(path: string, info: Stats): boolean;
  code?: CodeList;
  /** No commit holds one, so they would set a commit apart from the same files in the working tree. */
  dropsEmptyFolders?: boolean;
}

/** By its path alone. */
export const isSelected = ({ excluded, code }: Selection, path: string): boolean =>
  !excluded.some((outer) => isWithin(outer, path)) && (code?.lists(path) ?? true);

/** What a folder hands down to all that is in it. */
interface Scope {
  rules: IgnoreRules;
  /** git says what is ignored. */
  inGit: boolean;
  inLogs: boolean;
  /** The real paths of the folder and of those above it. */
  reals: string[];
}

type Kind = 'code' | 'left out' | 'never' | 'output' | 'placeholder';

/** The files of the study's folder `working`, which is a real path, or else those of a checkout of it. */
export function takeSnapshot(working: string, selection: Selection, checkout?: Checkout): Snapshot {
  const { excluded, isStudyFile, code, dropsEmptyFolders } = selection;
  const root = checkout?.root ?? working;
  const git = new GitFiles();
  const snapshot: Snapshot = {
    entries: [],
    leftOut: [],
    outsideLinks: [],
    logs: [],
    absent: [],
    repositories: git.repositories,
    dirty: false,
  };
  const { entries, leftOut } = snapshot;

  /** `place` is its path as git knows it, which is not through a link. */
  function sort(path: string, place: string, real: string, info: Stats, scope: Scope): Kind {
    const absolute = join(root, path);
    const isFolder = info.isDirectory();
    if (excluded.includes(path) || isResult(absolute, info)) return 'output';
    const isListed = !code || (isFolder ? code.reaches(path) : code.lists(path));
    const ignored = isIgnored(scope.rules, join(working, path), isFolder) ?? git.ignored.has(place);
    // This is how a repository keeps an empty folder.
    if (path.endsWith('/.gitignore') && isListed && !ignored) return 'placeholder';
    if ([absolute, real].some((each) => isSecret(each) || isTooling(each, info))) return 'never';
    if (ignored || !isListed) return 'left out';
    if (!checkout && !git.tracked.has(place) && (scope.inLogs || isLog(root, path, info))) {
      if (scope.inGit) snapshot.logs.push(path);
      return 'left out';
    }
    if (!isWithin(root, real)) {
      snapshot.outsideLinks.push(path);
      return 'left out';
    }
    return (info.isFile() || isFolder) && !isStudyFile(absolute, info) ? 'code' : 'never';
  }

  function enter(folder: string, real: string, outer: Scope): Scope {
    const isNested = !checkout && folder !== '' && existsSync(join(real, '.git'));
    const inGit = (isNested && git.read(real)) || outer.inGit;
    const base = join(working, folder);
    const rules = [
      ...outer.rules,
      ...(checkout ? readRules(base, OWN_RULES, real) : []),
      ...readRules(base, inGit ? OWN_RULES : ALL_RULES),
    ];
    return { ...outer, rules, inGit, reals: [...outer.reals, real] };
  }

  /** Returns the kinds of what the folder holds. */
  function walk(folder: string, realFolder: string, outer: Scope): Set<Kind> {
    const scope = enter(folder, realFolder, outer);
    const names = readdirSync(realFolder).sort();
    if (checkout?.absent.has(folder) || (names.length === 0 && git.submodules.has(realFolder)))
      snapshot.absent.push(folder);
    const kinds = new Set<Kind>();
    for (const name of names) {
      const path = folder ? `${folder}/${name}` : name;
      const place = join(realFolder, name);
      const info = infoOf(place);
      if (!info) continue;
      const real = realpathSync(place);
      let kind = scope.reals.includes(real) ? 'never' : sort(path, place, real, info, scope);
      if (kind === 'code') {
        const length = entries.push({
          path,
          bytes: info.isFile() ? info.size : 0,
          isFolder: info.isDirectory(),
        });
        if (length > limits.snapshotFiles)
          throw tooLarge(working, entries, () => 1, count(limits.snapshotFiles, 'file'));
        if (info.isDirectory())
          kind = kindOfFolder(
            walk(path, real, { ...scope, inLogs: scope.inLogs || isLog(root, path, info) }),
          );
        if (kind !== 'code') entries.pop();
      }
      if (kind === 'left out') leftOut.push(path);
      if (kind === 'code')
        snapshot.dirty ||= [place, real].some((each) => git.changed.has(each) || git.ignored.has(each));
      kinds.add(kind);
    }
    return kinds;
  }

  function kindOfFolder(held: Set<Kind>): Kind {
    if (held.has('code')) return 'code';
    if (dropsEmptyFolders) return held.has('placeholder') ? 'code' : 'left out';
    // A folder that was made only to hold results must not count as a change.
    return held.has('output') ? 'output' : 'code';
  }

  const inGit = checkout !== undefined || git.read(root);
  const rules = rulesAbove(working, inGit ? OWN_RULES : ALL_RULES);
  walk('', root, { rules, inGit, inLogs: false, reals: [] });
  snapshot.dirty ||= [...git.changed].some((file) => {
    const path = relative(root, file).replaceAll(sep, '/');
    return (
      !existsSync(file) &&
      isSelected(selection, path) &&
      !isToolFile(path) &&
      !path.startsWith(`${RESULTS_FOLDER}/`)
    );
  });
  return snapshot;
}
