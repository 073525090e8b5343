// The regular expressions of `extract` and `diverged_if`, as JavaScript or Python users write them.

const LEADING_FLAGS = /^\(\?([a-zA-Z]+)\)/;
/** An escape, a character class, or a construct that Python spells its own way. */
const PIECE = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{,\d+\}/gs;
const ANCHORS: Record<string, string> = { '\\A': '^', '\\Z': '$', '\\z': '$' };
/** JavaScript would take any other escaped letter for the letter itself, and match the wrong thing. */
const UNKNOWN_ESCAPE = /^\\(?![bBcdDfknrsStuvwWx])[a-zA-Z]$/;

function translate(piece: string): string {
  if (piece === '(?P<') return '(?<';
  if (piece.startsWith('(?P=')) return `\\k<${piece.slice(4, -1)}>`;
  if (piece.startsWith('(?#')) return '';
  if (piece.startsWith('{')) return `{0${piece.slice(1)}`;
  if (/^\[\^?\[:\w+:\]$/.test(piece))
    throw new SyntaxError('POSIX classes such as [[:digit:]] are not supported. Write \\d, \\s or a range.');
  // In Python, a bracket that comes first is a member of the class.
  if (piece.startsWith('[')) return piece.replace(/^(\[\^?)\](?=.)/s, '$1\\]');
  const anchor = ANCHORS[piece];
  if (!anchor && UNKNOWN_ESCAPE.test(piece)) throw new SyntaxError(`The escape ${piece} is not supported.`);
  return anchor ?? piece;
}

/** Throws a SyntaxError that names the cause. */
export function compilePattern(source: string): RegExp {
  const [prefix = '', letters = ''] = LEADING_FLAGS.exec(source) ?? [];
  const unknown = /[^aimsu]/.exec(letters);
  if (unknown) throw new SyntaxError(`The flag (?${unknown[0]}) is not supported. Only i, m and s are.`);
  const flags = [...'ims'].filter((flag) => letters.includes(flag)).join('');
  return new RegExp(source.slice(prefix.length).replace(PIECE, translate), flags);
}

const STRIDE = 1000;

export interface Found {
  /** The first group that took part, or else the whole match. */
  text: string;
  at: number;
  /** False where the match may go on past what was searched. */
  complete: boolean;
}

/** Searches a long line window by window, so that an expression such as `(\S+) loss` takes linear time. */
export class LinePattern {
  readonly #pattern: RegExp;

  constructor(source: string) {
    const pattern = compilePattern(source);
    this.#pattern = new RegExp(pattern, `${pattern.flags}dg`);
  }

  find(line: string): Found | undefined {
    for (let start = 0; start < line.length; start += STRIDE) {
      // The text before the window keeps `^`, `\b` and look-behinds true to the line.
      const offset = Math.max(0, start - STRIDE);
      const window = line.slice(offset, start + 2 * STRIDE);
      const reachesEnd = offset + window.length === line.length;
      this.#pattern.lastIndex = start - offset;
      const match = this.#pattern.exec(window);
      if (match && (reachesEnd || offset + match.index < start + STRIDE)) {
        const group =
          match.length > 1 ? match.findIndex((text, index) => index > 0 && text !== undefined) : 0;
        return {
          text: match[group] ?? '',
          at: offset + (match.indices?.[group]?.[0] ?? match.index),
          complete: reachesEnd || this.#pattern.lastIndex < window.length,
        };
      }
      if (reachesEnd) break;
    }
    return undefined;
  }
}
