// The agent's side of a child process that is kept warm between shards.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { couldMean, decodeMetrics, type Metrics } from '#shared/metrics';
import type { Reading } from '#shared/reading';
import type { Shard } from '#shared/shard';
import { MetricReducer } from '../core/output/reducer.ts';
import type { Launch } from '../io/environment.ts';
import type { Child, Processes } from '../io/processes.ts';
import {
  type Measured,
  RunFailure,
  type Runner,
  type RunObserver,
  shardVariables,
  Terminated,
} from './runner.ts';
import { REPLY_FD, REQUEST_FD, type Reply } from './warm-protocol.ts';

/** An earlier value never stands in for a last one that is no number. */
function finalMetrics(metrics: Metrics, others: Record<string, string>, needs: readonly string[]): Metrics {
  const kept = Object.fromEntries(Object.entries(metrics).filter(([name]) => !Object.hasOwn(others, name)));
  const lacking = needs.filter((need) => !Object.hasOwn(kept, need));
  const unusable = Object.keys(others).find((name) => lacking.some((need) => couldMean(need, name)));
  if (unusable === undefined) return kept;
  throw new RunFailure('error', `The last value of "${unusable}" is ${others[unusable]}. Give one number.`);
}

export class WarmRunner implements Runner {
  isAlive = true;
  readonly #reduce: Reading['reduce'];
  readonly #child: Child;
  readonly #requests: Writable | undefined;
  readonly #replies: AsyncIterator<string> | undefined;
  #observer: RunObserver | undefined;

  constructor(processes: Processes, launch: Launch, { reduce }: Reading) {
    this.#reduce = reduce;
    this.#child = processes.start(launch, (_stream, chunk) => this.#observer?.onOutput(chunk), 2);
    void this.#child.ended.then(() => {
      this.isAlive = false;
    });
    const replies = this.#child.stdio[REPLY_FD] as Readable | undefined;
    const lines = replies && createInterface(replies);
    replies?.on('close', () => lines?.close());
    this.#replies = lines?.[Symbol.asyncIterator]();
    // A broken pipe means that the process died, which the end of its replies reports.
    this.#requests = (this.#child.stdio[REQUEST_FD] as Writable | undefined)?.on('error', () => {});
  }

  async #nextReply(): Promise<Exclude<Reply, { type: 'error' }>> {
    let reply: Reply;
    try {
      reply = JSON.parse((await this.#replies?.next())?.value);
    } catch {
      // Replies end, or break off, only when the process does.
      const { terminated, description } = await this.#child.ended;
      throw new (terminated ? Terminated : RunFailure)('crash', `The runner ${description}`);
    }
    // What was printed before the reply is already in its pipe, and one turn of the loop reads it.
    if (reply.type !== 'progress') await nextTurn().then(() => nextTurn());
    if (reply.type === 'error') throw new RunFailure('error', reply.message, reply.message);
    return reply;
  }

  async load(observer: RunObserver): Promise<void> {
    this.#observer = observer;
    await this.#nextReply();
  }

  async run(shard: Shard, observer: RunObserver): Promise<Measured> {
    this.#observer = observer;
    this.#requests?.write(`${JSON.stringify(shardVariables(shard))}\n`);
    const reducer = new MetricReducer(this.#reduce);
    for (;;) {
      const reply = await this.#nextReply();
      if (reply.type === 'loaded') continue;
      const metrics = decodeMetrics(reply.metrics);
      reducer.add(metrics);
      if (reply.type === 'result')
        return {
          metrics: finalMetrics(reducer.metrics(), reply.others ?? {}, shard.needs),
          runtime: reply.runtime,
        };
      observer.onProgress({ step: reply.step, fraction: reply.fraction, metrics });
    }
  }

  askToStop(): void {
    this.#child.askToStop();
  }

  async close(): Promise<void> {
    this.#child.kill();
    await this.#child.ended;
  }
}
