// Which of the files that a shard has made its `artifacts` patterns name.
import { posix } from 'node:path';
import { climbOf, pathMatcher, splitPatterns } from '#shared/model/path-patterns';

export interface ChosenArtifacts {
  /** `name` is the file's path from `cwd`, less any leading `../`. */
  chosen: { file: string; name: string }[];
  unmatched: string[];
}

/** `cwd` and `files` are absolute, with `/` separators. */
export function chooseArtifacts(
  patterns: readonly string[],
  cwd: string,
  files: readonly string[],
): ChosenArtifacts {
  const matching = (pattern: string): string[] => files.filter(pathMatcher(pattern, cwd));
  const { wanted, unwanted } = splitPatterns(patterns);
  const matches = wanted.map(matching);
  const kept = new Set(matches.flat());
  for (const pattern of unwanted) for (const file of matching(pattern)) kept.delete(file);
  return {
    chosen: [...kept].map((file) => {
      const path = posix.relative(cwd, file);
      return { file, name: path.slice(climbOf(path).length) };
    }),
    unmatched: wanted.filter((_, index) => matches[index]?.length === 0),
  };
}
