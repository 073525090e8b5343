// Which of the files that a shard has made its `artifacts` patterns name.
import { posix } from 'node:path';
import ignore from 'ignore';

const climbOf = (path: string): string => /^(\.\.\/)*/.exec(path)?.[0] ?? '';

/** A pattern is anchored, and one that names a folder takes all that is in it. */
function matcherOf(pattern: string, cwd: string): (file: string) => boolean {
  const normal = posix.normalize(pattern);
  const climb = climbOf(normal);
  const base = posix.join(cwd, climb, '/');
  const rest = normal.slice(climb.length);
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add([
    /^\.\/?$/.test(pattern) ? '*' : `/${rest}`,
  ]);
  return (file) => file.startsWith(base) && rules.ignores(file.slice(base.length));
}

export interface ChosenArtifacts {
  /** `name` is the file's path from `cwd`, less any leading `../`. */
  chosen: { file: string; name: string }[];
  unmatched: string[];
}

/** `cwd` and `files` are absolute, with `/` separators. A pattern that starts with `!` leaves files out. */
export function chooseArtifacts(
  patterns: readonly string[],
  cwd: string,
  files: readonly string[],
): ChosenArtifacts {
  const matching = (pattern: string): string[] => files.filter(matcherOf(pattern, cwd));
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const matches = wanted.map(matching);
  const kept = new Set(matches.flat());
  for (const pattern of patterns.filter((each) => each.startsWith('!')))
    for (const file of matching(pattern.slice(1))) kept.delete(file);
  return {
    chosen: [...kept].map((file) => {
      const path = posix.relative(cwd, file);
      return { file, name: path.slice(climbOf(path).length) };
    }),
    unmatched: wanted.filter((_, index) => matches[index]?.length === 0),
  };
}
