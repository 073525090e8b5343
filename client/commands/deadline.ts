import { parseDurationMs } from '#shared/util/duration';
import { InputError } from '#shared/util/errors';

function timeOf(text: string, now: Date): number {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (hours !== undefined) {
    const next = new Date(now);
    next.setHours(Number(hours), Number(minutes), 0, 0);
    if (next <= now) next.setDate(next.getDate() + 1);
    return next.getTime();
  }
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)) return Date.parse(text.replace(' ', 'T'));
  return now.getTime() + parseDurationMs(text);
}

/** Reads a duration from now, the next such time of day, or a date with a time. */
export function parseDeadline(text: string, now: Date): number {
  const deadlineMs = timeOf(text.trim(), now);
  if (Number.isNaN(deadlineMs))
    throw new InputError(
      `--deadline needs a duration or a time, such as 8h, 07:00 or 2030-01-31T07:00, but got "${text}".`,
    );
  if (deadlineMs <= now.getTime()) throw new InputError(`--deadline ${text} has passed. Give a later one.`);
  return deadlineMs;
}
