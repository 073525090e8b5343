// What Linux tells of processes through /proc. Elsewhere, each of these finds nothing.
import { readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';

/** Marks a process and all its descendants, even those that leave its group, as torchrun's workers do. */
export const TAG = 'PAIRGRID_PROCESS';

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

/** Whether any agent of this user started the process, or one of its ancestors. */
export const isShard = (pid: number): boolean => `\0${readProc(`${pid}/environ`)}`.includes(`\0${TAG}=`);

/** The kernel gives the first pid namespace, which is the driver's, this fixed number. */
export function sharesHostPids(): boolean {
  try {
    return readlinkSync('/proc/self/ns/pid') === 'pid:[4026531836]';
  } catch {
    return false;
  }
}

/** How many processes the kernel has killed for want of memory. */
export const oomKills = (): number => Number(/^oom_kill (\d+)/m.exec(readProc('vmstat'))?.[1] ?? 0);

/** A desktop shares its cores out by session first, and each of our processes has a session of its own. */
export function passOnPriority(pid: number): void {
  try {
    if (getPriority() > 0) writeFileSync(`/proc/${pid}/autogroup`, String(getPriority()));
  } catch {
    // Then the priority that it inherits is all there is.
  }
}
