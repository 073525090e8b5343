// When the Slurm job that this process runs in will be ended.

import type { Logger } from '#shared/node/log';
import { messageOf } from '#shared/util/errors';

/** Undefined where there is no limit. */
export function parseTimeLeftMs(text: string): number | undefined {
  const match = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)$/.exec(text.trim());
  if (!match) return undefined;
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match.slice(1).map((part) => Number(part ?? 0));
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
}

export async function ownJobEndMs(log: Logger): Promise<number | undefined> {
  const { SLURM_JOB_ID: id, SLURM_JOB_END_TIME: endTime } = process.env;
  if (!id) return undefined;
  // Older releases do not set it, and it is stale in a job that has been given more time.
  if (Number(endTime) * 1000 > Date.now()) return Number(endTime) * 1000;
  try {
    const askedAtMs = Date.now();
    const leftMs = parseTimeLeftMs(await (await import('./commands.ts')).timeLeftOf(id));
    return leftMs === undefined ? undefined : askedAtMs + leftMs;
  } catch (error) {
    log.warn({ reason: messageOf(error) }, 'cannot learn when this Slurm job ends; give --deadline');
    return undefined;
  }
}
