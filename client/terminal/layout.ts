// Colour, columns and wrapping for a terminal. Text passes through `oneLine` before it is coloured.

import { styleText } from 'node:util';
import { oneLine } from '#shared/util/text';
import { padded, textWidth } from './width.ts';

export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

export interface Screen {
  width: number;
  paint(style: Style, text: string): string;
}

export function screenOf(stream: NodeJS.WriteStream): Screen {
  const coloured = stream.isTTY && stream.hasColors();
  return {
    width: Math.min(stream.columns || 100, 110),
    paint: (style, text) => (coloured ? styleText(style, text, { validateStream: false }) : text),
  };
}

/** Indented lines, with each column as wide as its widest cell and a dim header unless that is empty. */
export function columns(screen: Screen, header: string[], rows: string[][]): string[] {
  const cells = (header.length > 0 ? [header, ...rows] : rows).map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, textWidth(row[column] ?? '')), 0),
  );
  return cells.map((row, index) => {
    const line = `  ${row.map((cell, column) => padded(cell, widths[column] ?? 0)).join('   ')}`.trimEnd();
    return index === 0 && header.length > 0 ? screen.paint('dim', line) : line;
  });
}

/** Breaks text at spaces, but not around `=`. The first line starts with `lead`, and the others line up under its end. */
export function wrap(screen: Screen, lead: string, text: string): string[] {
  const lines: string[] = [];
  for (const word of oneLine(text).split(/(?<!=) (?!=)/)) {
    const last = lines.at(-1);
    if (last !== undefined && textWidth(`${lead}${last} ${word}`) <= screen.width) {
      lines[lines.length - 1] = `${last} ${word}`;
    } else {
      lines.push(word);
    }
  }
  return lines.map((line, index) => (index === 0 ? lead : ' '.repeat(textWidth(lead))) + line);
}

/** Blocks of lines, with a blank line between those that have any. */
export const paragraphs = (blocks: string[][]): string =>
  `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
