// A line is a list of styled spans, and holds no escape sequence. Only `paint` adds any.

import { styleText } from 'node:util';
import { oneLine } from '#shared/util/text';
import { head, textWidth } from '../width.ts';
import type { Place } from './place.ts';

export type Style = 'bold' | 'dim' | 'inverse' | 'green' | 'red' | 'yellow' | 'cyan' | 'blue' | 'magenta';

export interface Link {
  place: Place;
  /** Shown while it is selected. */
  hint?: string;
}

export interface Span {
  text: string;
  style?: Style;
  /** Its text then starts with a space, which the selection's mark replaces. */
  link?: Link;
}

export type Line = Span[];

/** A string is a plain span, and `false` is nothing. */
export type Part = string | Span | Line | false;

export const span = (text: string, style?: Style): Span => ({ text: oneLine(text), style });
export const bold = (text: string): Span => span(text, 'bold');
export const dim = (text: string): Span => span(text, 'dim');
export const linked = (text: string, link: Link, style?: Style): Span => ({
  ...span(` ${text}`, style),
  link,
});

export const line = (...parts: Part[]): Line =>
  parts.flatMap((part) => (typeof part === 'string' ? span(part) : part || []));

export const widthOf = (spans: Line): number => spans.reduce((sum, { text }) => sum + textWidth(text), 0);

/** Ends in an ellipsis where it had to be cut. */
export function cut(spans: Line, width: number): Line {
  if (widthOf(spans) <= width) return spans;
  if (width <= 0) return [];
  const kept: Line = [];
  let room = width - 1;
  for (const each of spans) {
    if (textWidth(each.text) > room) return [...kept, { ...each, text: `${head(each.text, room)}…` }];
    kept.push(each);
    room -= textWidth(each.text);
  }
  return kept;
}

export const spaces = (amount: number): Span => ({ text: ' '.repeat(Math.max(0, amount)) });

/** Exactly this wide. */
export function fit(part: Part, width: number, side: 'left' | 'right' = 'left'): Line {
  const kept = cut(line(part), width);
  const rest = spaces(width - widthOf(kept));
  return side === 'left' ? [...kept, rest] : [rest, ...kept];
}

export function paint(spans: Line, coloured: boolean): string {
  return spans
    .map(({ text, style }) =>
      coloured && style && text ? styleText(style, oneLine(text), { validateStream: false }) : oneLine(text),
    )
    .join('')
    .trimEnd();
}
