// The agent's side of a child process that is kept warm between shards.
import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { configJson } from '#shared/config';
import { decodeMetrics } from '#shared/metrics';
import type { Shard } from '#shared/shard';
import type { Processes } from '../io/processes.ts';
import { type Measured, RunFailure, type Runner, type RunObserver } from './runner.ts';
import { REPLY_FD, REQUEST_FD, type Reply, type Request } from './warm-protocol.ts';

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

interface Run {
  observer: RunObserver;
  resolve(measured: Measured): void;
  reject(failure: RunFailure): void;
}

export class WarmRunner implements Runner {
  readonly #processes: Processes;
  readonly #child: ChildProcess;
  readonly #requests: Writable;
  readonly #exited: Promise<void>;
  #death: RunFailure | undefined;
  #runtime: Measured['runtime'] = {};
  #run: Run | undefined;

  constructor(processes: Processes, { program, args, env }: Launch) {
    this.#processes = processes;
    const child = processes.start(program, args, { env, stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'] });
    this.#child = child;
    // A broken pipe means that the process died, which `close` reports.
    this.#requests = (child.stdio[REQUEST_FD] as Writable).on('error', () => {});
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (chunk) => this.#run?.observer.onOutput(chunk));
    createInterface(child.stdio[REPLY_FD] as Readable).on('line', (line) => this.#onReply(line));

    this.#exited = new Promise((resolve) => {
      const die = (cause: string): void => {
        this.#death ??= new RunFailure('crash', cause);
        this.#run?.reject(this.#death);
        resolve();
      };
      child.on('error', (error) => die(`Cannot start ${program}: ${error.message}`));
      child.on('close', (status, signal) =>
        die(signal ? `The runner was killed by ${signal}.` : `The runner exited with status ${status}.`),
      );
    });
  }

  run({ system, config, seed }: Shard, observer: RunObserver): Promise<Measured> {
    return new Promise((resolve, reject) => {
      if (this.#death) return reject(this.#death);
      this.#run = { observer, resolve, reject };
      const request: Request = { system, config: configJson(config), seed };
      this.#requests.write(`${JSON.stringify(request)}\n`);
    });
  }

  #onReply(line: string): void {
    try {
      const reply: Reply = JSON.parse(line);
      if (reply.type === 'ready') this.#runtime = reply.runtime;
      else if (reply.type === 'error') this.#run?.reject(new RunFailure('error', reply.message));
      else if (reply.type === 'result')
        this.#run?.resolve({ metrics: decodeMetrics(reply.metrics), runtime: this.#runtime });
      else
        this.#run?.observer.onProgress({
          step: reply.step,
          fraction: reply.fraction,
          metrics: decodeMetrics(reply.metrics),
        });
    } catch {
      this.#run?.reject(new RunFailure('crash', 'The runner broke off in the middle of a reply.'));
    }
  }

  close(): Promise<void> {
    this.#processes.kill(this.#child);
    return this.#exited;
  }
}
