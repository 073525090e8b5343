// Which files `metrics_from` names. A file's name is its path from the shard's cwd, with `/` separators, or else
// starts with `{output}/` or `{checkpoint}/`.
import { pathMatcher, resolvePath, splitPatterns } from './path-patterns.ts';
import { FOLDER_PLACEHOLDERS } from './placeholders.ts';

/** Stands for any cwd: deeper than a name can climb. */
const CWD = '/cwd'.repeat(32);

/** The folder that a name or a pattern starts from, and its path from there. */
function anchored(path: string): { folder: string; rest: string } {
  const [first = ''] = path.split('/');
  return FOLDER_PLACEHOLDERS.some((name) => first === `{${name}}`)
    ? { folder: `/${first}`, rest: `.${path.slice(first.length)}` }
    : { folder: CWD, rest: path };
}

export function matchesMetricsFrom(patterns: readonly string[] = []): (file: string) => boolean {
  const matchers = (some: string[]): ((path: string) => boolean)[] =>
    some.map(anchored).map(({ folder, rest }) => pathMatcher(rest, folder));
  const { wanted, unwanted } = splitPatterns(patterns);
  const [takes, leaves] = [matchers(wanted), matchers(unwanted)];
  return (file) => {
    const { folder, rest } = anchored(file);
    const path = resolvePath(folder, rest);
    return takes.some((matches) => matches(path)) && !leaves.some((matches) => matches(path));
  };
}
