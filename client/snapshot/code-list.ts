// The study's `code`: globs and folders from the study's folder. The last that matches a file decides, and `!` leaves it out.
import ignore, { type Ignore } from 'ignore';
import { isWithin } from './paths.ts';

function expandBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices
    ? choices.split(',').flatMap((choice) => expandBraces(`${before}${choice}${after}`))
    : [glob];
}

export class CodeList {
  readonly #matchers = new Map<string, Ignore>();
  readonly #rules: { adds: boolean; globs: string[] }[];

  /** Each pattern is normal, with `/` separators. */
  constructor(patterns: readonly string[]) {
    this.#rules = patterns.map((pattern) => ({
      adds: !pattern.startsWith('!'),
      globs: expandBraces(pattern.replace(/^!/, '')),
    }));
  }

  /** A path of a folder ends with a slash. A name that only looks like a glob matches too. */
  #matches(glob: string, path: string): boolean {
    if (glob === '' || isWithin(glob, path)) return true;
    const matcher =
      this.#matchers.get(glob) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add([`/${glob}`]);
    this.#matchers.set(glob, matcher);
    return matcher.ignores(path);
  }

  lists(file: string): boolean {
    return (
      this.#rules.findLast(({ globs }) => globs.some((glob) => this.#matches(glob, file)))?.adds ?? false
    );
  }

  /** False where no file in the folder can be listed. */
  reaches(folder: string): boolean {
    const depth = folder.split('/').length;
    const start = (glob: string): string =>
      glob
        .replace(/(^|\/)\*\*(\/.*)?$/s, '')
        .split('/')
        .slice(0, depth)
        .join('/');
    const decides = ({ adds, globs }: { adds: boolean; globs: string[] }): boolean =>
      globs.some((glob) => this.#matches(adds ? start(glob) : glob, `${folder}/`));
    return this.#rules.findLast(decides)?.adds ?? false;
  }
}
