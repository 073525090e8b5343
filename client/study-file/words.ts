// Splits a command into words as a shell would, and refuses what only a shell could do.

/** Its message completes a sentence that starts with the key. */
export class WordsError extends Error {}

const PIECE = /(\s+|\\\n)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(.)/gs;
const SHELL_SYNTAX = /&&|\|\||^\d?[<>|&]+|[;&|]$|\$[({a-z_]|`|^~(?=\/|$)/i;

/** What a shell acts on even between double quotes. */
const EXPANSION = /(?<!\\)(\$[({a-z_]|`)/i;

export function splitWords(line: string): string[] {
  const words: string[] = [];
  let inWord = false;
  for (const [, gap, single, double, escaped, bare, stray] of line.matchAll(PIECE)) {
    if (stray)
      throw new WordsError(`has a ${stray} that is never closed. Close it, or put a backslash before it.`);
    const syntax = (bare && SHELL_SYNTAX.exec(bare)?.[0]) || (double && EXPANSION.exec(double)?.[0]);
    if (syntax) {
      throw new WordsError(
        `holds ${syntax}, but it runs without a shell. Put the steps in a script, or put plain text in single quotes.`,
      );
    }
    const piece = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? bare;
    if (piece !== undefined) words.push((inWord ? words.pop() : '') + piece);
    inWord = gap === undefined;
  }
  if (words.length === 0) throw new WordsError('is empty. Name a program to run.');
  return words;
}

/** The word that a shell among the words would run as a script: the one after its -c. */
export function shellScriptOf(words: readonly string[]): string | undefined {
  const shell = words.findIndex((word) => /(^|\/)(ba|da|z|k|fi)?sh$/.test(word));
  const flag = words.findIndex((word, index) => index > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return shell >= 0 && flag >= 0 ? words[flag + 1] : undefined;
}
