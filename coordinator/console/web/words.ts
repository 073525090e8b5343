// Times, names and logs, for people to read.
import { printable } from '#shared/text';

/** Coarse, so that it does not flicker. */
export function roughly(seconds: number): string {
  if (seconds < 55)
    return `${seconds < 10 ? Math.max(1, Math.round(seconds)) : 5 * Math.round(seconds / 5)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  if (minutes >= 48 * 60) return `${Math.round(minutes / 1440)} days`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 > 0 ? ` ${minutes % 60} min` : ''}`;
}

/** node-9 comes before node-10. */
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

const DATE_TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export const dateTime = (iso: string): string => DATE_TIME.format(new Date(iso));

const ESCAPE_SEQUENCE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it exists to remove them
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]?|\x1b[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;

/** Without escape sequences, and with only the last state of a line that was redrawn. */
export function plainLog(text: string): string {
  const lines = text.replace(ESCAPE_SEQUENCE, '').split('\n');
  return printable(
    lines.map((line) => line.split('\r').findLast((part) => part.trim() !== '') ?? '').join('\n'),
  );
}
