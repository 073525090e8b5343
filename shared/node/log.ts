import pino, { type Logger } from 'pino';
import { oneLine } from '../util/text.ts';

export type { Logger };

/** The `event` field of those lines of an agent's log that `deploy` reads. */
export type AgentLogEvent =
  | 'joined'
  | 'disconnected'
  | 'unreachable'
  | 'left'
  | 'out_of_time'
  | 'shard_finished'
  | 'shard_failed'
  | 'shard_returned'
  | 'shard_cancelled';

export const logEvent = (event: AgentLogEvent, fields?: object): object => ({ event, ...fields });

/** For a person at a terminal: the time, the message, then the fields. */
function readable(line: string): string {
  const { time, level, msg, event: _, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const clock = new Date(time).toTimeString().slice(0, 8);
  return `${oneLine([clock, String(level).padEnd(5), msg, ...details].join(' '))}\n`;
}

/** Logs to `file`, or else to stderr: JSON lines unless that is a terminal. `PAIRGRID_LOG` sets the level. */
export function createLog(file?: string): Logger {
  const wanted = process.env.PAIRGRID_LOG ?? '';
  const options = {
    level: ['debug', 'warn', 'error', 'silent'].includes(wanted) ? wanted : 'info',
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  if (!file && process.stderr.isTTY)
    return pino(options, { write: (line) => process.stderr.write(readable(line)) });
  // Synchronous, or the lines that explain an exit are lost with it.
  const destination = pino.destination({ dest: file ?? 2, sync: true });
  // A log that cannot be written is no reason to stop work.
  destination.on('error', () => {});
  return pino(options, destination);
}
