// How the source of a value is shown.
import { clip } from '../../util/text.ts';
import type { Sample } from './sample.ts';

export const QUOTE_LENGTH = 300;

/** A slice keeps its whole line in memory, and joining makes a copy that does not. */
export const copy = (slice: string): string => ` ${slice}`.slice(1);

/** The line, or as much as fits of the part round `at`. */
export function quote(line: string, at: number): string {
  if (line.length <= QUOTE_LENGTH) return line.trimStart();
  const start = Math.max(0, Math.min(at - QUOTE_LENGTH / 2, line.length - QUOTE_LENGTH));
  const end = start + QUOTE_LENGTH;
  const part = line.slice(start > 0 ? start + 1 : 0, end < line.length ? end - 1 : end);
  return copy(`${start > 0 ? '…' : ''}${part}${end < line.length ? '…' : ''}`);
}

export const atStep = (step: number | undefined): string => (step === undefined ? '' : ` at step ${step}`);

/** The printed line, or one that stands for a value which came as a number. */
export const lineOf = (name: string, { line, origin, value, step }: Sample): string =>
  line ?? clip(`${origin && `${origin}: `}${name} = ${value}${atStep(step)}`, QUOTE_LENGTH);

export const quoted = (names: readonly string[], separator = ', '): string =>
  names.map((name) => `"${name}"`).join(separator);
