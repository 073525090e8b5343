// Starts processes so that none, nor any child of one, outlives the agent.
import { type ChildProcess, spawn } from 'node:child_process';
import { codeOf, messageOf } from '#shared/errors';
import { timing } from '#shared/limits';
import type { Stream } from '../runners/runner.ts';
import type { Launch } from './environment.ts';

const HAS_GROUPS = process.platform !== 'win32';

// A busy runner cannot notice that its agent was killed. This shell is told the live groups after each change,
// and kills them when its pipe from the agent closes.
const REAPER = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`;

export interface Ending {
  clean: boolean;
  signalled: boolean;
  /** Completes a sentence that starts with the process. */
  description: string;
}

export interface Child {
  stdio: readonly unknown[];
  /** Resolves once it has exited and its output has been read. */
  ended: Promise<Ending>;
  /** Kills it and everything that it started. */
  kill(): void;
}

function exitEnding(status: number | null, signal: string | null): Ending {
  const hint = signal === 'SIGKILL' ? ' That often means that memory ran out; try fewer --slots.' : '';
  const description = signal ? `was killed by ${signal}.${hint}` : `exited with status ${status}.`;
  return { clean: status === 0, signalled: signal !== null, description };
}

function startEnding(program: string, error: unknown): Ending {
  const causes: Record<string, string> = {
    ENOENT: `there is no such file or program as "${program}". Install it, or write ./ before a script of the study's own`,
    EACCES: `"${program}" is not executable. Run chmod +x on it, or name its interpreter`,
  };
  return {
    clean: false,
    signalled: false,
    description: `could not start: ${causes[codeOf(error) ?? ''] ?? messageOf(error)}.`,
  };
}

export class Processes {
  readonly #live = new Set<number>();
  #reaper: ChildProcess | undefined;

  /** Starts a process in a group of its own. Whatever is left of the group is killed when it exits. */
  start(
    { program, args, env, cwd }: Launch,
    onOutput: (stream: Stream, chunk: Buffer) => void,
    extraPipes = 0,
  ): Child {
    const pipes = Array<'pipe'>(2 + extraPipes).fill('pipe');
    // On Windows, a child that is not detached dies with its parent anyway.
    const child = spawn(program, args, {
      env,
      cwd,
      stdio: ['ignore', ...pipes],
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    const { pid } = child;
    if (pid === undefined) {
      const ended = new Promise<Ending>((resolve) =>
        child.on('error', (error) => resolve(startEnding(program, error))),
      );
      return { stdio: [], ended, kill() {} };
    }
    this.#live.add(pid);
    this.#tellReaper();
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream]?.on('data', (chunk) => onOutput(stream, chunk));

    child.once('exit', () => {
      this.#kill(pid);
      this.#live.delete(pid);
      this.#tellReaper();
      // A daemon that left the group could hold the pipes open for ever.
      const closePipes = (): void => {
        for (const pipe of child.stdio) pipe?.destroy();
      };
      const timer = setTimeout(() => setImmediate(closePipes), timing.lastOutputMs);
      child.once('close', () => clearTimeout(timer));
    });
    const ended = new Promise<Ending>((resolve) =>
      child.once('close', (status, signal) => resolve(exitEnding(status, signal))),
    );
    return { stdio: child.stdio, ended, kill: () => this.#kill(pid) };
  }

  #kill(pid: number): void {
    try {
      if (this.#live.has(pid)) process.kill(HAS_GROUPS ? -pid : pid, 'SIGKILL');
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
      this.#reaper.on('error', forget).on('exit', forget);
      this.#reaper.stdin?.on('error', () => {});
    }
    this.#reaper.stdin?.write(`${[...this.#live].join(' ')}\n`);
  }

  /** Call it once every process has exited. */
  close(): void {
    this.#reaper?.stdin?.end();
  }
}
