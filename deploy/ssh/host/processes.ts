// Identifies a process by its pid and its start time, because the system reuses pids.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { timing } from '#shared/model/limits';

export interface ProcessIdentity {
  pid: number;
  birth?: string;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

export const bootId = (): string => (existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : '');

/** When the process started, or undefined once it has ended. */
function startTimeOf(pid: number): string | undefined {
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

export const identify = (pid: number): ProcessIdentity => ({ pid, birth: startTimeOf(pid) });

export const isAlive = ({ pid, birth }: ProcessIdentity): boolean =>
  birth !== undefined && startTimeOf(pid) === birth;

/** Whether it came true in time. */
export async function waitUntil(condition: () => boolean, limitMs: number): Promise<boolean> {
  const endMs = performance.now() + limitMs;
  while (!condition()) {
    if (performance.now() > endMs) return false;
    await sleep(timing.firstRetryMs);
  }
  return true;
}

/** Sends SIGTERM, and SIGKILL after `graceMs`. */
export async function end(target: ProcessIdentity, graceMs: number): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    if (isAlive(target)) process.kill(target.pid, signal);
    if (await waitUntil(() => !isAlive(target), graceMs)) return;
  }
  throw new Error(
    `Its agent, process ${target.pid}, does not end even when killed. Check its disks and GPUs.`,
  );
}
