// Knows a process again, though its number may have gone to another since.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { timing } from '#shared/model/limits';

export interface Known {
  pid: number;
  birth?: string;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

export const bootId = (): string => (existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : '');

/** Undefined once it has ended. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return (
      spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8' }).stdout?.trim() ||
      undefined
    );
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : `${bootId()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

export const know = (pid: number): Known => ({ pid, birth: birthOf(pid) });

export const isAlive = ({ pid, birth }: Known): boolean => birth !== undefined && birthOf(pid) === birth;

/** Whether it came true in time. */
export async function waitUntil(condition: () => boolean, limitMs: number): Promise<boolean> {
  const endMs = performance.now() + limitMs;
  while (!condition()) {
    if (performance.now() > endMs) return false;
    await sleep(timing.firstRetryMs);
  }
  return true;
}

/** Asks first, and kills after `patienceMs`. */
export async function end(known: Known, patienceMs: number): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    if (isAlive(known)) process.kill(known.pid, signal);
    if (await waitUntil(() => !isAlive(known), patienceMs)) return;
  }
  throw new Error(
    `Its agent, process ${known.pid}, does not end even when killed. Check its disks and GPUs.`,
  );
}
