// What differs between two snapshots, as they are shipped.
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { KiB } from '#shared/model/limits';
import type { ChangedFile, Diff } from '#shared/model/source';
import { fileOf, modeLike, type TreeEntry } from '#shared/node/archive';
import { git } from './git.ts';

const MOST_FILES = 100;
const PATCH_LENGTH = 24 * KiB;

interface Side {
  root: string;
  entries: readonly TreeEntry[];
}

type Files = Map<string, { file: string; mode: number }>;

const filesOf = ({ root, entries }: Side): Files =>
  new Map(
    entries
      .filter(({ isFolder }) => !isFolder)
      .map((entry) => {
        const file = fileOf(root, entry);
        return [entry.path, { file, mode: modeLike(entry.mode ?? statSync(file).mode) }];
      }),
  );

function copyChanged(own: Files, other: Files, folder: string): void {
  mkdirSync(folder);
  for (const [path, { file, mode }] of own) {
    const twin = other.get(path);
    if (twin?.mode === mode && readFileSync(twin.file).equals(readFileSync(file))) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(file, join(folder, path));
    chmodSync(join(folder, path), mode);
  }
}

/** Each file gets a fair share, so that a changed notebook cannot crowd out the model. */
export function boundPatch(whole: string, length: number): Pick<Diff, 'patch' | 'truncated'> {
  if (whole.length <= length) return { patch: whole, truncated: false };
  const parts = whole.split(/^(?=diff --git )/m, MOST_FILES);
  let left = length;
  const bySize = [...parts.entries()].sort(([, a], [, b]) => a.length - b.length);
  for (const [rank, [index, part]] of bySize.entries()) {
    const kept = part.slice(0, part.lastIndexOf('\n', left / (bySize.length - rank) - 1) + 1);
    parts[index] = kept;
    left -= kept.length;
  }
  return { patch: parts.join(''), truncated: true };
}

/** `hidden` are values that the patch must not show. */
export function diffOf(from: Side, to: Side, hidden: readonly string[], scratch: string): Diff {
  if (from === to) return { files: [], omitted: 0, added: 0, removed: 0, patch: '', truncated: false };
  const folder = mkdtempSync(join(scratch, 'diff-'));
  const [before, after] = [filesOf(from), filesOf(to)];
  copyChanged(before, after, join(folder, 'a'));
  copyChanged(after, before, join(folder, 'b'));
  const compare = (...flags: string[]): string =>
    git(folder, ['diff', '--no-index', '--no-renames', '--no-prefix', ...flags, 'a', 'b'], {
      // Nobody's colours or diff tools.
      env: { GIT_DIR: devNull, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' },
      config: ['core.quotePath=false'],
      accepts: 1,
    });
  const rows = compare('--numstat', '-z').matchAll(/(\d+|-)\t(\d+|-)\t\0([^\0]*)\0([^\0]*)\0/g);
  const lines = (text?: string): number | null => (text === '-' ? null : Number(text));
  const files = [...rows].map(([, added, removed, old = '', now = '']): ChangedFile => {
    const path = (now.startsWith('b/') ? now : old).slice('a/'.length);
    const status = !before.has(path) ? 'added' : after.has(path) ? 'modified' : 'removed';
    return { path, status, added: lines(added), removed: lines(removed) };
  });
  const total = (key: 'added' | 'removed'): number => files.reduce((sum, file) => sum + (file[key] ?? 0), 0);
  const patch = hidden
    .reduce((text, value) => text.replaceAll(value, '***'), compare('--no-ext-diff', '--no-color'))
    // git names a file that only one side has by that side's folder twice.
    .replace(/^diff --git ("?)[ab]\/(.*) \1[ab]\/\2$/gm, 'diff --git $1a/$2 $1b/$2');
  return {
    files: files.slice(0, MOST_FILES),
    omitted: Math.max(0, files.length - MOST_FILES),
    added: total('added'),
    removed: total('removed'),
    ...boundPatch(patch, PATCH_LENGTH),
  };
}
