// Starts runner processes so that none, nor any child of one, outlives the agent.
import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';

const HAS_GROUPS = process.platform !== 'win32';

// A busy runner cannot notice that its agent was killed. This shell is told the live groups after each change,
// and kills them when its pipe from the agent closes.
const REAPER = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`;

export class Processes {
  readonly #live = new Set<number>();
  #reaper: ChildProcess | undefined;

  /** Starts a process in a group of its own. Whatever is left of the group is killed when it exits. */
  start(program: string, args: readonly string[], options: SpawnOptions): ChildProcess {
    // On Windows, a child that is not detached dies with its parent anyway.
    const child = spawn(program, args, { ...options, detached: HAS_GROUPS, windowsHide: true });
    const { pid } = child;
    if (pid === undefined) return child;
    this.#live.add(pid);
    this.#tellReaper();
    child.once('exit', () => {
      this.kill(child);
      this.#live.delete(pid);
      this.#tellReaper();
    });
    return child;
  }

  /** Kills the process and everything that it started. */
  kill(child: ChildProcess): void {
    if (child.pid === undefined || !this.#live.has(child.pid)) return;
    try {
      if (HAS_GROUPS) process.kill(-child.pid, 'SIGKILL');
      else child.kill('SIGKILL');
    } catch {
      // The group is already empty.
    }
  }

  #tellReaper(): void {
    if (!HAS_GROUPS) return;
    if (!this.#reaper) {
      this.#reaper = spawn('/bin/sh', ['-c', REAPER], {
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
        env: {},
      });
      // If it is gone, the next change starts another.
      const forget = (): void => {
        this.#reaper = undefined;
      };
      this.#reaper
        .on('error', forget)
        .on('exit', forget)
        .stdin?.on('error', () => {});
    }
    this.#reaper.stdin?.write(`${[...this.#live].join(' ')}\n`);
  }

  /** Call it once every process has exited. */
  close(): void {
    this.#reaper?.stdin?.end();
  }
}
