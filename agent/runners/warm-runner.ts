// The agent's side of a child process that is kept warm between shards.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { decodeMetrics } from '#shared/model/metrics';
import type { Stream } from '#shared/model/run-events';
import type { Result, Shard } from '#shared/model/shard';
import { messageOf } from '#shared/util/errors';
import { RunFailure, Terminated } from '../core/run-failure.ts';
import type { Launch } from '../io/launch.ts';
import type { Child, Processes } from '../io/processes.ts';
import { type ReplicaOptions, type Runner, type RunObserver, shardVariables } from './runner.ts';
import { REPLY_FD, REQUEST_FD, type Reply, type Request } from './warm-protocol.ts';

/** What was printed before a reply is already in its pipe, and one turn of the loop reads it. */
const afterOutput = (work: () => void): void => void setImmediate(() => setImmediate(work));

/** Whoever waits for the replies of one replica. */
interface Listener {
  observer: RunObserver;
  onReply(reply: Exclude<Reply, { type: 'error' }>): void;
  reject(error: unknown): void;
}

export class WarmRunner implements Runner {
  isAlive = true;
  readonly #child: Child;
  readonly #requests: Writable | undefined;
  /** By replica number. A shard that has the process to itself has none. */
  readonly #listeners = new Map<number | undefined, Listener>();
  /** Why no more shards can run. */
  #failure: RunFailure | undefined;

  constructor(processes: Processes, launch: Launch) {
    const onOutput = (stream: Stream, chunk: Buffer): void => {
      for (const { observer } of this.#listeners.values()) observer.onOutput(stream, chunk);
    };
    this.#child = processes.start(launch, onOutput, 2);
    void this.#child.ended.then(({ terminated, exhausted, description }) => {
      this.isAlive = false;
      afterOutput(() =>
        this.#failAll(
          new (terminated ? Terminated : RunFailure)('crash', `The runner ${description}`, { exhausted }),
        ),
      );
    });
    const replies = this.#child.stdio[REPLY_FD] as Readable | undefined;
    if (replies) createInterface(replies).on('line', (line) => this.#onLine(line));
    // A broken pipe means that the process died, which its end reports.
    this.#requests = (this.#child.stdio[REQUEST_FD] as Writable | undefined)?.on('error', () => {});
  }

  #onLine(line: string): void {
    let reply: Reply;
    try {
      reply = JSON.parse(line);
    } catch {
      // Replies break off only when the process does.
      return;
    }
    if (reply.type === 'progress') this.#deliver(reply);
    else afterOutput(() => this.#deliver(reply));
  }

  #deliver(reply: Reply): void {
    const listener = this.#listeners.get(reply.replica);
    if (reply.type !== 'progress') this.#listeners.delete(reply.replica);
    try {
      if (reply.type === 'error')
        throw new RunFailure('error', reply.message, { thrown: reply.message, exhausted: reply.exhausted });
      listener?.onReply(reply);
    } catch (error) {
      if (listener) listener.reject(error);
      // Thrown between shards, or from a callback of an unknown replica.
      else if (reply.replica === undefined)
        this.#failAll(
          this.#listeners.size > 1 ? new RunFailure('crash', messageOf(error)) : (error as RunFailure),
        );
    }
  }

  #failAll(failure: RunFailure): void {
    this.#failure ??= failure;
    for (const { reject } of this.#listeners.values()) reject(failure);
    this.#listeners.clear();
  }

  #listen(replica: number | undefined, listener: Listener): void {
    if (this.#failure) throw this.#failure;
    this.#listeners.set(replica, listener);
    for (const { observer } of this.#listeners.values()) observer.onShared?.(this.#listeners.size);
  }

  #ask(request: Request): void {
    this.#requests?.write(`${JSON.stringify(request)}\n`);
  }

  load(observer: RunObserver): Promise<void> {
    return new Promise((resolve, reject) =>
      this.#listen(undefined, { observer, reject, onReply: () => resolve() }),
    );
  }

  run(shard: Shard, observer: RunObserver, replica?: ReplicaOptions): Promise<Result['runtime']> {
    return new Promise((resolve, reject) => {
      const onReply: Listener['onReply'] = (reply) => {
        if (reply.type === 'loaded') return;
        const values = decodeMetrics(reply.metrics);
        if (reply.type === 'progress')
          observer.onValues({ kind: 'point', step: reply.step, fraction: reply.fraction, values });
        else {
          observer.onValues({ kind: 'returned', values, others: reply.others });
          resolve(reply.runtime);
        }
      };
      this.#listen(replica?.number, { observer, onReply, reject });
      replica?.signal.addEventListener('abort', () => {
        if (this.#listeners.delete(replica.number)) this.#ask({ stop: replica.number });
        reject(replica.signal.reason);
      });
      this.#ask(
        Object.assign(
          shardVariables(shard),
          replica && { replica: replica.number, checkpoint: replica.checkpoint },
        ),
      );
    });
  }

  askToStop(): void {
    this.#child.askToStop();
  }

  async close(): Promise<void> {
    this.#child.kill();
    await this.#child.ended;
  }
}
