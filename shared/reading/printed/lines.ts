// Turns a stream of bytes into lines of plain text, in bounded memory.
import { KiB, MiB } from '../../model/limits.ts';

export const LONGEST_LINE_BYTES = MiB;
/** The pieces of a longer line overlap, so that no name is lost in a cut. */
const OVERLAP_BYTES = KiB;

const BACKSPACE = 0x08;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

const ESC = '\\x1b';
const BELL = '\\x07';
const CONTROL = /[^\P{Cc}\t]/u;
/** Colours, titles, links and character sets, which take no room on a screen. */
const STYLE = new RegExp(`${ESC}(?:\\[[\\d;:]*m|\\][^${BELL}${ESC}]*(?:${BELL}|${ESC}\\\\)|[()][\\w])`, 'g');
/** Cursor movements and stray bytes, which must not join the text on either side. */
const GAP = new RegExp(`(?:${ESC}\\[[0-?]*[ -/]*[@-~]|\\p{Cc})`, 'gu');

const clean = (text: string): string =>
  (CONTROL.test(text) ? text.replace(STYLE, '').replace(GAP, '\t') : text).trimEnd();

/** `whole` is false for each piece of a line too long to hold. `isRedrawn` is true for one drawn over another. */
export type LineListener = (line: string, whole: boolean, isRedrawn: boolean) => void;

/** A progress bar's redraws, by carriage return or backspace, are lines too. Blank lines are left out. */
export class LineSplitter {
  readonly #onLine: LineListener;
  readonly #decoder = new TextDecoder();
  #held = new Uint8Array(KiB);
  #length = 0;
  #whole = true;
  #isRedrawn = false;

  constructor(onLine: LineListener) {
    this.#onLine = onLine;
  }

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (byte !== LINE_FEED && byte !== CARRIAGE_RETURN && byte !== BACKSPACE) continue;
      if (index > start) this.#hold(chunk.subarray(start, index));
      this.endLine();
      this.#isRedrawn = byte !== LINE_FEED;
      start = index + 1;
    }
    this.#hold(chunk.subarray(start));
  }

  endLine(): void {
    if (this.#length > 0) this.#emit();
    this.#length = 0;
    this.#whole = true;
  }

  #hold(bytes: Uint8Array): void {
    let rest = bytes;
    while (this.#length + rest.length > LONGEST_LINE_BYTES) {
      const room = LONGEST_LINE_BYTES - this.#length;
      this.#append(rest.subarray(0, room));
      rest = rest.subarray(room);
      this.#whole = false;
      this.#emit();
      this.#held.copyWithin(0, this.#length - OVERLAP_BYTES, this.#length);
      this.#length = OVERLAP_BYTES;
    }
    this.#append(rest);
  }

  #append(bytes: Uint8Array): void {
    const length = this.#length + bytes.length;
    if (length > this.#held.length) {
      const larger = new Uint8Array(Math.min(2 * length, LONGEST_LINE_BYTES));
      larger.set(this.#held);
      this.#held = larger;
    }
    this.#held.set(bytes, this.#length);
    this.#length = length;
  }

  #emit(): void {
    const line = clean(this.#decoder.decode(this.#held.subarray(0, this.#length)));
    if (line) this.#onLine(line, this.#whole, this.#isRedrawn);
  }
}
