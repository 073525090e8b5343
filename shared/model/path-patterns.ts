// The patterns of `artifacts` and `metrics_from`. Paths are absolute, with `/` separators.
import ignore from 'ignore';

export const climbOf = (path: string): string => /^(\.\.\/)*/.exec(path)?.[0] ?? '';

/** Without `.`, and with `..` only at the start. */
function partsOf(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts;
}

export const resolvePath = (folder: string, path: string): string =>
  partsOf(`${folder}/${path}`)
    .flatMap((part) => (part === '..' ? [] : `/${part}`))
    .join('');

/** A pattern is anchored at `cwd`, and one that names a folder takes all that is in it. */
export function pathMatcher(pattern: string, cwd: string): (file: string) => boolean {
  const normal = `${partsOf(pattern).join('/')}/`;
  const climb = climbOf(normal);
  const base = `${resolvePath(cwd, climb)}/`;
  const rest = normal.slice(climb.length, pattern.endsWith('/') ? undefined : -1);
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add([
    /^\/?$/.test(rest) && pattern.includes('.') ? '*' : `/${rest}`,
  ]);
  return (file) => file.startsWith(base) && rules.ignores(file.slice(base.length));
}

/** A pattern that starts with `!` leaves files out, wherever it stands. */
export const splitPatterns = (patterns: readonly string[]): { wanted: string[]; unwanted: string[] } => ({
  wanted: patterns.filter((pattern) => !pattern.startsWith('!')),
  unwanted: patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1)),
});
