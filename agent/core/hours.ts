// --hours: the times of the week at which an agent works.
import { InputError } from '#shared/util/errors';

/** A span that ends before it starts runs into the next day. */
interface Span {
  /** 0 is Sunday. */
  days: number[];
  fromMinute: number;
  toMinute: number;
}

export interface Hours {
  written: string;
  spans: Span[];
}

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_MINUTES = 24 * 60;
const TIME = String.raw`(\d{1,2}(?::[0-5]\d)?)`;
const SPAN = new RegExp(String.raw`^(?:([a-z]{3,})(?:-([a-z]{3,}))?)?\s*(?:${TIME}-${TIME})?$`);

const dayOf = (name: string): number => DAYS.findIndex((day) => day.startsWith(name));

function minuteOf(time: string): number {
  const [hour = 0, minute = 0] = time.split(':').map(Number);
  return 60 * hour + minute;
}

function spanOf(text: string): Span | undefined {
  const match = SPAN.exec(text.trim().replace(/\s*[-–]\s*/g, '-'));
  if (!match?.[0]) return undefined;
  const [, firstDay, lastDay = firstDay, from = '0', to = '24'] = match;
  const [first, last] = [dayOf(firstDay ?? 'sun'), dayOf(lastDay ?? 'sat')];
  const [fromMinute, toMinute] = [minuteOf(from), minuteOf(to)];
  if (first < 0 || last < 0 || fromMinute >= DAY_MINUTES || toMinute > DAY_MINUTES || fromMinute === toMinute)
    return undefined;
  const days = Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7);
  return { days, fromMinute, toMinute };
}

export function parseHours(written: string): Hours {
  const spans = written
    .toLowerCase()
    .split(',')
    .map((part) => {
      const span = spanOf(part);
      if (span) return span;
      throw new InputError(
        `--hours cannot read "${part.trim()}". Give local times on the 24-hour clock, such as 19:00-07:00 or "mon-fri 19-7, sat-sun".`,
      );
    });
  return { written, spans };
}

export function isWithin({ spans }: Hours, day: number, minute: number): boolean {
  return spans.some(({ days, fromMinute, toMinute }) => {
    if (fromMinute < toMinute) return days.includes(day) && minute >= fromMinute && minute < toMinute;
    return minute >= fromMinute ? days.includes(day) : minute < toMinute && days.includes((day + 6) % 7);
  });
}
