// Which files of a study's folder are its code.
import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { staysInside } from '#shared/model/code';
import { limits } from '#shared/model/limits';
import type { TreeEntry } from '#shared/node/archive';
import { InputError } from '#shared/util/errors';
import { count, formatBytes } from '#shared/util/text';
import { type IgnoreRules, isIgnored, rulesAbove, withRulesOf } from './ignore-rules.ts';
import { isLog, isResult, isSecret, isTooling } from './not-code.ts';

export interface Snapshot {
  entries: TreeEntry[];
  /** What the code might miss, and could get with `data:`. */
  leftOut: string[];
  /** Links that lead out of the folder, which are among `leftOut`. */
  outsideLinks: string[];
}

export const totalBytes = (entries: readonly TreeEntry[]): number =>
  entries.reduce((sum, entry) => sum + entry.bytes, 0);

function tooLarge(
  root: string,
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
      `The snapshot of ${root} is over the limit of ${limit}. Its largest paths:`,
      ...largest.map(describe),
      'List inputs under "data:" in the study, and what the code does not need in .gitignore or .pairgridignore.',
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

export interface Exclusions {
  /** Absolute paths that are shipped otherwise, or not at all. */
  paths: ReadonlySet<string>;
  isStudyFile(path: string, info: Stats): boolean;
}

/** `root` is a real path. */
export function takeSnapshot(root: string, { paths: excluded, isStudyFile }: Exclusions): Snapshot {
  const snapshot: Snapshot = { entries: [], leftOut: [], outsideLinks: [] };
  const { entries } = snapshot;

  function sort(
    path: string,
    real: string,
    info: Stats,
    rules: IgnoreRules,
  ): 'code' | 'left out' | 'never' | 'output' {
    const absolute = join(root, path);
    if (excluded.has(absolute) || isResult(absolute, info)) return 'output';
    if ([absolute, real].some((each) => isSecret(each) || isTooling(each, info))) return 'never';
    if (isIgnored(rules, absolute, info.isDirectory()) || isLog(absolute)) return 'left out';
    if (real !== root && !staysInside(relative(root, real).replaceAll(sep, '/'))) {
      snapshot.outsideLinks.push(path);
      return 'left out';
    }
    return (info.isFile() || info.isDirectory()) && !isStudyFile(absolute, info) ? 'code' : 'never';
  }

  /** Returns whether the folder holds any output. */
  function walk(folder: string, outer: IgnoreRules, above: string[]): boolean {
    const rules = withRulesOf(outer, join(root, folder));
    let holdsOutput = false;
    for (const name of readdirSync(join(root, folder)).sort()) {
      const path = folder ? `${folder}/${name}` : name;
      const info = infoOf(join(root, path));
      if (!info) continue;
      const real = realpathSync(join(root, path));
      const kind = above.includes(real) ? 'never' : sort(path, real, info, rules);
      if (kind === 'left out') snapshot.leftOut.push(path);
      holdsOutput ||= kind === 'output';
      if (kind !== 'code') continue;

      const length = entries.push({
        path,
        bytes: info.isFile() ? info.size : 0,
        isFolder: info.isDirectory(),
      });
      if (length > limits.snapshotFiles)
        throw tooLarge(root, entries, () => 1, count(limits.snapshotFiles, 'file'));
      // A folder that was made only to hold results must not count as a change.
      if (info.isDirectory() && walk(path, rules, [...above, real]) && entries.length === length) {
        entries.pop();
        holdsOutput = true;
      }
    }
    return holdsOutput;
  }

  walk('', rulesAbove(root), [root]);
  if (totalBytes(entries) <= limits.snapshotBytes) return snapshot;
  throw tooLarge(root, entries, (entry) => entry.bytes, formatBytes(limits.snapshotBytes));
}
