// The processes of `run`'s agents. They are started before anything else, so that they load while the study is read.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { builtFile } from '#shared/node/installation';
import type { LocalAgentOptions } from './agent-process.ts';

/** Until it is given its options, it keeps nothing alive and ends with this process. */
export class AgentFork {
  readonly exited: Promise<unknown>;
  readonly #child: ChildProcess;

  constructor() {
    // Detached, so that Ctrl-C reaches this process alone and the agents are stopped in order.
    this.#child = fork(builtFile('client/local/agent-process.js'), {
      detached: process.platform !== 'win32',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.exited = once(this.#child, 'exit').catch(() => {});
    this.#child.unref();
    this.#child.channel?.unref();
  }

  start(options: LocalAgentOptions): void {
    this.#child.ref();
    // Over the pipe, because a command line would show the token to other users.
    this.#child.send(options, () => {});
  }

  stop(): void {
    if (this.#child.connected) this.#child.disconnect();
  }
}

export const forkAgents = (count: number): AgentFork[] =>
  Array.from({ length: count }, () => new AgentFork());
