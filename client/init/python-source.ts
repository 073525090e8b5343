// Just enough of Python's syntax to find calls and literals without running anything.

const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2/g;
const STRING = /^[rbuf]{0,2}("""|'''|"|')([\s\S]*)\1$/i;
/** Bounds the search for the end of a call that is never closed. */
const LONGEST_CALL = 20_000;

export interface Call {
  /** As source text. */
  args: string[];
  /** Its offset in the code. */
  at: number;
}

export class PythonSource {
  /** Without comments. */
  readonly code: string;
  /** The code with its strings blanked too, at the same offsets. */
  readonly skeleton: string;

  constructor(text: string) {
    this.code = text.replace(STRING_OR_COMMENT, (token) => (token.startsWith('#') ? '' : token));
    this.skeleton = this.code.replace(STRING_OR_COMMENT, (token) => '"'.repeat(token.length));
  }

  /** The arguments of each call whose callee ends in a match of `callee`, as source text. */
  calls(callee: RegExp): string[][] {
    return this.placedCalls(callee).map(({ args }) => args);
  }

  placedCalls(callee: RegExp): Call[] {
    const openings = this.skeleton.matchAll(new RegExp(`(?:${callee.source})\\s*\\(`, 'g'));
    return [...openings].map(({ 0: opening, index }) => ({
      args: this.split(',', index + opening.length),
      at: index,
    }));
  }

  /** The expression of each assignment to `name`, such as `args.out`. */
  assignments(name: string): string[] {
    const start = new RegExp(`^[ \\t]*${name.replaceAll('.', '\\.')} *(?::[^=\\n]+)?=(?!=)`, 'gm');
    return [...this.skeleton.matchAll(start)].flatMap(({ 0: text, index }) =>
      this.split('\n', index + text.length).slice(0, 1),
    );
  }

  /** The line at an offset, and then the heading of each block that it is in, from the innermost. */
  linesAround(at: number): string[] {
    const found: string[] = [];
    let indent = Infinity;
    let end = `${this.skeleton}\n`.indexOf('\n', at);
    while (end > 0 && indent > 0) {
      const start = this.skeleton.lastIndexOf('\n', end - 1) + 1;
      // A line that starts by closing a bracket ends a heading that began above it.
      const own = /^[ \t]*(?=[^\s)\]])/.exec(this.skeleton.slice(start, end))?.[0].length ?? Infinity;
      if (own < indent) found.push(this.code.slice(start, end).trim());
      indent = Math.min(indent, own);
      end = start - 1;
    }
    return found;
  }

  /** The indented lines under each line that matches `heading`. */
  blocks(heading: RegExp): string[] {
    const blocks = this.skeleton.matchAll(
      new RegExp(`^(?:${heading.source}).*\\n((?:[ \\t)].*\\n?|\\n)*)`, 'gm'),
    );
    return [...blocks].map(({ 0: whole, 1: body = '', index }) =>
      this.code.slice(index + whole.length - body.length, index + whole.length),
    );
  }

  /** The parts between any of the `separators` outside brackets, up to the bracket that closes `from`'s. */
  split(separators: string, from = 0): string[] {
    const found: string[] = [];
    let start = from;
    let depth = 0;
    for (let index = from; index < from + LONGEST_CALL && depth >= 0; index++) {
      const character = this.skeleton[index] ?? ')';
      if ('([{'.includes(character)) depth++;
      else if (')]}'.includes(character)) depth--;
      if (depth > 0 || (depth === 0 && !separators.includes(character))) continue;
      found.push(this.code.slice(start, index).trim());
      start = index + 1;
    }
    return found.filter(Boolean);
  }
}

/** What a string literal holds, with its escapes as written. */
export const stringOf = (expression: string): string | undefined => STRING.exec(expression)?.[2];

/** The argument given by one of these names, or else in that position. */
export function argument(args: readonly string[], position: number, ...names: string[]): string | undefined {
  const named = names.flatMap((name) => keyword(args, name) ?? []);
  return named[0] ?? args.filter((each) => !/^(\w+\s*=(?!=)|\*)/.test(each))[position];
}

export const stringsIn = (expression: string): string[] =>
  [...expression.matchAll(STRING_OR_COMMENT)].flatMap(([token]) => stringOf(token) ?? []);

export function keyword(args: readonly string[], name: string): string | undefined {
  const start = new RegExp(`^${name}\\s*=\\s*`);
  return args.find((each) => start.test(each))?.replace(start, '');
}
