// Scores as papers print them: `87.8 ± 0.2`, `87.8(0.2)`, `$\mathbf{87.8}_{\pm 0.2}$`, `**87.8**`.
import type { Cell } from './table.ts';

const PLUS_MINUS = /\\(pm|textpm)(?![a-z])|&plusmn;|\+\s?\/\s?[-−]|\+[-−]/g;
/** A decimal set below a score is its spread, with or without the sign. */
const SUBSCRIPT = /(?:_|\\textsubscript)\{(\d*\.\d+)\}/g;
const COMMANDS =
  'text textbf textit textrm textsc textsubscript mathbf mathrm mathit bm boldsymbol bf bfseries it emph underline small tiny scriptsize scriptstyle footnotesize dagger ddagger ast';
const LATEX = String.raw`\\(?:${COMMANDS.replaceAll(' ', '|')})(?![a-z])|\\[,;! \\]|\\(?=%)`;
const HTML = '</?(?:b|i|u|em|strong|sub|sup)>';
const MARKUP = new RegExp(`(?:${LATEX}|${HTML}|[{}$*_^~†‡])+`, 'g');
const NUMBER = String.raw`[+\-−]?[\d.,]*\d(?:e[+-]?\d+)?\s?%?`;
const SPREAD = String.raw`±\s*(?:${NUMBER}|nan)`;
const WITH_SPREAD = new RegExp(
  String.raw`^(${NUMBER}|nan)\s*(?:${SPREAD}|[([]\s*(?:${SPREAD}|nan|${NUMBER}(?:\s*[,;–]\s*${NUMBER})?)\s*[)\]])$`,
  'i',
);

/** Without bold, footnote marks and the rest of LaTeX, Markdown and HTML. */
export const withoutMarkup = (text: string): string =>
  text
    .replace(PLUS_MINUS, '±')
    .replace(SUBSCRIPT, '±$1')
    // Between digits it stays: `1_000`, `10^3` and `8<sup>2</sup>` must not become other numbers.
    .replace(MARKUP, (marks: string, at: number, whole: string) =>
      /\d/.test(whole[at - 1] ?? '') && /[\d.]/.test(whole[at + marks.length] ?? '') ? marks : '',
    )
    .trim();

/** The cell's score alone, and whether a spread stood beside it. */
export function printedScore(text: string): { score: string; hasSpread: boolean } {
  const bare = withoutMarkup(text);
  const score = WITH_SPREAD.exec(bare)?.[1];
  return { score: score?.trim() ?? bare, hasSpread: score !== undefined };
}

export const hasSpread = (cell: Cell): boolean =>
  typeof cell === 'string' && !/^[\d.,]*$/.test(cell) && printedScore(cell).hasSpread;
