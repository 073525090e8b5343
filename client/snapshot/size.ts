// The limits on a snapshot's size, and what to say of one that is over them.
import { limits } from '#shared/model/limits';
import type { TreeEntry } from '#shared/node/archive';
import { InputError } from '#shared/util/errors';
import { count, formatBytes } from '#shared/util/text';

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

export function checkBytes(label: string, entries: readonly TreeEntry[]): void {
  if (totalBytes(entries) > limits.snapshotBytes)
    throw tooLarge(label, entries, (entry) => entry.bytes, formatBytes(limits.snapshotBytes));
}

export function checkCount(label: string, entries: readonly TreeEntry[]): void {
  if (entries.length > limits.snapshotFiles)
    throw tooLarge(label, entries, () => 1, count(limits.snapshotFiles, 'file'));
}
