// Times, names and logs, for people to read.
import { logLines } from '#shared/util/escapes';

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

export const plainLog = (text: string): string => logLines(text).join('\n');
