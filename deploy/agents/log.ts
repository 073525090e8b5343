// What an agent's log says of it, for those who started it and may not ask the pool.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { limits } from '#shared/model/limits';
import type { AgentLogEvent } from '#shared/node/log';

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

/** Agents of 0.1.0 wrote no `event`, and may still be running. These are their words, so they never change. */
const RELEASED_WORDS: [string, AgentLogEvent][] = [
  ['"msg":"joined the pool', 'joined'],
  ['"msg":"lost the coordinator', 'disconnected'],
  ['"msg":"left the pool', 'left'],
  ['"msg":"out of time', 'out_of_time'],
  ['"msg":"shard finished', 'shard_finished'],
  ['"msg":"shard failed', 'shard_failed'],
  ['"msg":"shard given back', 'shard_returned'],
  ['"msg":"shard cancelled', 'shard_cancelled'],
  ['agent keeps trying', 'unreachable'],
];

/** Oldest first. Lines are searched and not parsed, because the first may have lost its start. */
export const eventsIn = (log: string): AgentLogEvent[] =>
  log.split('\n').flatMap((line) => {
    const event = /"event":"(\w+)"/.exec(line)?.[1] as AgentLogEvent | undefined;
    return event ?? RELEASED_WORDS.find(([words]) => line.includes(words))?.[1] ?? [];
  });

export const isShardEvent = (event: AgentLogEvent): boolean => event.startsWith('shard_');

export const hasJoined = (log: string): boolean =>
  eventsIn(log).some((event) => event === 'joined' || isShardEvent(event));

const LINK_EVENTS: AgentLogEvent[] = ['joined', 'disconnected', 'unreachable', 'left'];

/** With no link event left in sight, only a long run of shards can have pushed the join out. */
export function isInPool(log: string): boolean {
  const last = eventsIn(log).findLast((event) => LINK_EVENTS.includes(event));
  return last ? last === 'joined' : hasJoined(log);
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
