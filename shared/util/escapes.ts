// Takes the escape sequences out of a shard's output, wherever its pieces happen to be cut.
import { printable } from './text.ts';

/** `string` is a sequence with a payload, such as a title or a link. */
type Within = 'text' | 'escape' | 'control' | 'string';

const ESCAPE = '\u001b';

/** Those with a payload, and the 8-bit forms of them. */
const STRING_OPENERS = ']PX^_';
const SHORT_STRING_OPENERS = '\u009d\u0090\u0098\u009e\u009f';
const STRING_CLOSERS = '\u0007\u009c';

function after(within: Within, character: string): Within {
  if (character === ESCAPE) return 'escape';
  if (character === '\u009b') return 'control';
  if (SHORT_STRING_OPENERS.includes(character)) return 'string';
  if (within === 'string') return STRING_CLOSERS.includes(character) ? 'text' : 'string';
  if (within === 'control') return character >= ' ' && character <= '?' ? 'control' : 'text';
  if (within === 'text') return 'text';
  if (character === '[') return 'control';
  if (STRING_OPENERS.includes(character)) return 'string';
  return character >= ' ' && character <= '/' ? 'escape' : 'text';
}

export class EscapeFilter {
  readonly #lineReturn: string;
  #within: Within = 'text';
  #isLineEmpty = true;
  #hasReturned = false;

  /** A progress bar goes back to the start of its line. Unless `redraws`, each of its states gets a line. */
  constructor(redraws: boolean) {
    this.#lineReturn = redraws ? '\r' : '\n';
  }

  push(piece: string): string {
    let kept = '';
    for (const character of piece) {
      if (character === '\r') {
        this.#hasReturned = true;
      } else if (character === '\n') {
        kept += this.#endLine();
      } else {
        const before = this.#within;
        this.#within = after(before, character);
        if (before === 'text') kept += this.#text(character);
      }
    }
    return kept;
  }

  /** Closes an unfinished line. */
  end(): string {
    const wasEmpty = this.#isLineEmpty;
    const ending = this.#endLine();
    return wasEmpty ? '' : ending;
  }

  /** It ends any sequence too, or one that is never closed would swallow the rest of the log. */
  #endLine(): string {
    this.#within = 'text';
    this.#isLineEmpty = true;
    this.#hasReturned = false;
    return '\n';
  }

  #text(character: string): string {
    if ((character < ' ' || character > '~') && !printable(character)) return '';
    const lead = this.#hasReturned && !this.#isLineEmpty ? this.#lineReturn : '';
    this.#isLineEmpty = false;
    this.#hasReturned = false;
    return lead + character;
  }
}

/** A log's lines as a terminal would have left them. */
export function logLines(text: string): string[] {
  const filter = new EscapeFilter(true);
  return (filter.push(text) + filter.end())
    .split('\n')
    .slice(0, -1)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1).replaceAll('\t', '    '));
}
