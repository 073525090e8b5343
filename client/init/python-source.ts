// Just enough of Python's syntax to find calls and literals without running anything.

const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2/g;
const STRING = /^[rbuf]{0,2}("""|'''|"|')([\s\S]*)\1$/i;
/** Bounds the search for the end of a call that is never closed. */
const LONGEST_CALL = 5000;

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
    const openings = this.skeleton.matchAll(new RegExp(`(?:${callee.source})\\s*\\(`, 'g'));
    return [...openings].map((opening) => this.#argumentsFrom(opening.index + opening[0].length));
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

  #argumentsFrom(from: number): string[] {
    const found: string[] = [];
    let start = from;
    let depth = 0;
    for (let index = from; index < from + LONGEST_CALL && depth >= 0; index++) {
      const character = this.skeleton[index] ?? ')';
      if ('([{'.includes(character)) depth++;
      else if (')]}'.includes(character)) depth--;
      if (depth > 0 || (depth === 0 && character !== ',')) continue;
      found.push(this.code.slice(start, index).trim());
      start = index + 1;
    }
    return found.filter(Boolean);
  }
}

/** What a string literal holds, with its escapes as written. */
export const stringOf = (expression: string): string | undefined => STRING.exec(expression)?.[2];

export const stringsIn = (expression: string): string[] =>
  [...expression.matchAll(STRING_OR_COMMENT)].flatMap(([token]) => stringOf(token) ?? []);

export function keyword(args: readonly string[], name: string): string | undefined {
  const start = new RegExp(`^${name}\\s*=\\s*`);
  return args.find((argument) => start.test(argument))?.replace(start, '');
}
