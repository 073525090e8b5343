// What an agent's log says of it, for those who started it and may not ask the pool.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { limits } from '#shared/model/limits';

/** Empty if there is no such file. */
export function readLogEnd(path: string): string {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const end = Buffer.alloc(limits.agentLogBytes);
    const from = Math.max(0, fstatSync(file).size - end.length);
    return end.toString('utf8', 0, readSync(file, end, 0, end.length, from));
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export const hasJoined = (log: string): boolean => /"msg":"(joined the pool|shard )/.test(log);

/** With no link event left in sight, only a long run of shards can have pushed the join out. */
export function isInPool(log: string): boolean {
  const events = log.match(/"msg":"(joined the pool|lost the coordinator|left the pool)|agent keeps trying/g);
  return events ? Boolean(events.at(-1)?.includes('joined')) : hasJoined(log);
}

function messageIn(line: string): string {
  try {
    const { msg, reason } = JSON.parse(line);
    return msg === undefined ? line : `${msg}${reason ? `: ${reason}` : ''}`;
  } catch {
    return line;
  }
}

/** The last lines, indented and without their fields. */
export const quoteLog = (log: string): string =>
  log
    .split('\n')
    .filter((line) => line.trim())
    .slice(-8)
    .map((line) => `  ${messageIn(line)}`)
    .join('\n');
