// How many cells of a terminal a text takes. A Chinese character or an emoji takes two.
import { createRequire } from 'node:module';

/** Latin text, and what the charts are drawn with. Measuring anything else is far slower. */
const NARROW = /^[ -~°±·×–…‹›─-▟■○●◐✕⠀-⣿]*$/;

/** It takes some 50 ms to start, which most commands never need. Only the bundled programs have a `require`. */
const library = (): typeof import('string-width') =>
  typeof require === 'function' ? require('string-width') : createRequire(import.meta.url)('string-width');

let stringWidth: ((text: string) => number) | undefined;
let graphemes: Intl.Segmenter | undefined;

export function textWidth(text: string): number {
  if (NARROW.test(text)) return text.length;
  stringWidth ??= library().default;
  return stringWidth(text);
}

/** With spaces after it, up to this width. */
export const padded = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(0, width - textWidth(text)));

/** The longest start of the text that fits. */
export function head(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, Math.max(0, width));
  graphemes ??= new Intl.Segmenter();
  let used = 0;
  for (const { segment, index } of graphemes.segment(text.slice(0, 16 * Math.max(1, width)))) {
    used += textWidth(segment);
    if (used > width) return text.slice(0, index);
  }
  return text.slice(0, 16 * Math.max(1, width));
}
