// Lines arranged into tables, paragraphs and columns.

import { oneLine } from '#shared/util/text';
import { head, textWidth } from '../width.ts';
import {
  bold,
  cut,
  dim,
  fit,
  type Line,
  line,
  type Part,
  type Style,
  spaces,
  span,
  widthOf,
} from './line.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Page {
  title: string[];
  lines: Line[];
}

const GAP = 2;
const BETWEEN_BLOCKS = 4;
const NARROWEST_COLUMN = 6;

export const widest = (lines: readonly Line[]): number =>
  lines.reduce((most, each) => Math.max(most, widthOf(each)), 0);

/** The widest columns give way where there is too little room. `right` lists those that hold numbers. */
export function table(rows: Part[][], width: number, right: readonly number[] = []): Line[] {
  const cells = rows.map((row) => row.map((cell) => line(cell)));
  const widths = (cells[0] ?? []).map((_, column) => widest(cells.map((row) => row[column] ?? [])));
  const total = (): number => widths.reduce((sum, each) => sum + (each && each + GAP), -GAP);
  while (total() > width && Math.max(...widths) > NARROWEST_COLUMN) {
    const most = Math.max(...widths);
    widths[widths.indexOf(most)] = most - 1;
  }
  return cells.map((row) =>
    widths.flatMap((each, column) =>
      each === 0
        ? []
        : line(
            column > 0 && spaces(GAP),
            fit(row[column] ?? [], each, right.includes(column) ? 'right' : 'left'),
          ),
    ),
  );
}

/** Breaks anywhere, and so keeps every space. */
export function fold(text: string, width: number): string[] {
  const pieces: string[] = [];
  let rest = oneLine(text);
  do {
    const piece = head(rest, width) || rest.slice(0, 2);
    pieces.push(piece);
    rest = rest.slice(piece.length);
  } while (rest);
  return pieces;
}

/** Breaks at spaces. The first line starts with `lead`, and the others line up under its end. */
export function paragraph(lead: Part, text: string, width: number, style?: Style): Line[] {
  const indent = widthOf(line(lead));
  const room = Math.max(1, width - indent);
  const texts: string[] = [];
  for (const word of oneLine(text).split(/(?<!=) (?!=)/)) {
    const last = texts.at(-1);
    if (last !== undefined && textWidth(`${last} ${word}`) <= room)
      texts[texts.length - 1] = `${last} ${word}`;
    else texts.push(...fold(word, room));
  }
  return texts.map((each, index) => line(index === 0 ? lead : spaces(indent), span(each.trimStart(), style)));
}

/** Breaks between words, with backslashes, so that it can be pasted. */
export function commandLines(command: string, width: number): Line[] {
  const texts: string[] = [];
  for (const [word] of command.matchAll(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g)) {
    const last = texts.at(-1);
    if (last !== undefined && textWidth(`${last} ${word} \\`) <= width)
      texts[texts.length - 1] = `${last} ${word}`;
    else texts.push(`${last === undefined ? ' ' : '   '}${word}`);
  }
  return texts
    .flatMap((text, index) => fold(index < texts.length - 1 ? `${text} \\` : text, width))
    .map((text) => line(span(text, 'cyan')));
}

/** Nothing where there are no lines. */
export const section = (title: string, remark: string, lines: Line[]): Line[] =>
  lines.length === 0 ? [] : [line(bold(title), remark !== '' && dim(`  ${remark}`)), ...lines];

/** With a blank line between those that have any lines. */
export const stack = (blocks: readonly Line[][]): Line[] =>
  blocks.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));

/** Side by side for as long as they fit, and then below. */
export function flow(blocks: readonly Line[][], width: number): Line[] {
  const bands: Line[][] = [];
  for (const block of blocks.filter((lines) => lines.length > 0)) {
    const band = bands.at(-1);
    const start = band ? widest(band) + BETWEEN_BLOCKS : 0;
    if (band && start + widest(block) <= width)
      for (const [row, each] of block.entries()) band[row] = line(fit(band[row] ?? [], start), each);
    else bands.push(block.map((each) => cut(each, width)));
  }
  return stack(bands);
}

export const moreLine = (amount: number, what: string): Line[] =>
  amount > 0 ? [line(dim(` and ${amount} more ${what}`))] : [];
