import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

/** Whether `path` is `outer` or lies in it. Both are normal, and both absolute or both relative. */
export const isWithin = (outer: string, path: string): boolean =>
  path === outer ||
  path.startsWith(`${outer}/`) ||
  path.startsWith(outer.endsWith(sep) ? outer : outer + sep);

/** The folders from the top of the repository around `folder` down to it. None outside one. git is not asked. */
export function foldersFromTop(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return [folder];
  const outer = dirname(folder) === folder ? [] : foldersFromTop(dirname(folder));
  return outer.length > 0 ? [...outer, folder] : [];
}
