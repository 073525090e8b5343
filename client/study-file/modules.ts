// The Python modules of a snapshot. An agent needs them to tell whether an editable install is a live copy of this code.
import { posix } from 'node:path';

/** By top-level name, the folder to import it from. Of two with one name, the nearer to the root counts. */
export function modulesOf(files: readonly string[]): Record<string, string> {
  const shipped = new Set(files);
  const isPackage = (folder: string): boolean => folder !== '.' && shipped.has(`${folder}/__init__.py`);
  const tops = files.flatMap((file) => {
    if (!file.endsWith('.py')) return [];
    const folder = posix.dirname(file);
    if (posix.basename(file) === '__init__.py' && folder !== '.' && !isPackage(posix.dirname(folder)))
      return [folder];
    // A lone module, or a package with no __init__.py, counts only where projects usually keep them.
    return [/^(src\/)?[^/]+/, /^[^/]+/].map((pattern) => pattern.exec(file)?.[0].replace(/\.py$/, '') ?? '');
  });
  const nearestLast = [...new Set(tops)].sort(
    (a, b) => b.split('/').length - a.split('/').length || (a < b ? -1 : 1),
  );
  return Object.fromEntries(
    nearestLast.map((top) => [posix.basename(top), top.slice(0, Math.max(0, top.lastIndexOf('/')))]),
  );
}
