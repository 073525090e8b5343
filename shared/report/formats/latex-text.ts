// Users' text, with nothing left in it that LaTeX would act on or stop at.
import { oneLine } from '../../util/text.ts';

const GREEK_NAMES =
  'alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon phi chi psi omega';

const symbol = (name: string): string => `\\ensuremath{${name.length > 1 ? '\\' : ''}${name}}`;

const REPLACEMENTS = new Map<string, string>([
  ...[...'{}$&#%_'].map((sign): [string, string] => [sign, `\\${sign}`]),
  // At the start of a row these would be arguments of the rule or the line break before it.
  ...[...'[]*'].map((sign): [string, string] => [sign, `{${sign}}`]),
  ['\\', '\\textbackslash{}'],
  ['~', '\\textasciitilde{}'],
  ['^', '\\textasciicircum{}'],
  ['<', '\\textless{}'],
  ['>', '\\textgreater{}'],
  ['|', '\\textbar{}'],
  ['`', '\\textasciigrave{}'],
  ['"', '\\texttt{\\char34}'],
  ...GREEK_NAMES.split(' ').map((name, index): [string, string] => [
    String.fromCharCode('α'.charCodeAt(0) + index),
    symbol(name),
  ]),
  ['Δ', symbol('Delta')],
]);

/** What pdfLaTeX sets with no further package. */
const ORDINARY = /^(?:[ßæøœłÆØŒŁ±×°µ…–—‘’“”]|[a-zA-Z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327])$/u;

function character(letter: string): string {
  const replacement = REPLACEMENTS.get(letter);
  if (replacement) return replacement;
  const code = letter.codePointAt(0) ?? 0;
  const isLatin = code < 0x17f || !/\p{L}/u.test(letter);
  if (code < 0x80 || (isLatin && ORDINARY.test(letter.normalize('NFD')))) return letter;
  // XeTeX and LuaTeX take any character, and pdfTeX would stop at it.
  return `{\\ifdefined\\Umathchar ${letter}\\else U+${code.toString(16).toUpperCase().padStart(4, '0')}\\fi}`;
}

export const latexText = (raw: string): string =>
  [...oneLine(raw).normalize()]
    .map(character)
    .join('')
    .replace(/-(?=-)/g, '-{}');
