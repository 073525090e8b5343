// What a slot needs of anything that runs shards.
import type { Metrics } from '#shared/metrics';
import type { Progress } from '#shared/protocol';
import type { Failure, Result, Shard } from '#shared/shard';

export interface RunObserver {
  onProgress(progress: Progress): void;
  /** A piece of the shard's stdout or stderr. */
  onOutput(chunk: Buffer): void;
}

export interface Measured {
  metrics: Metrics;
  runtime: Result['runtime'];
}

/** The shard's code failed, as opposed to the agent. */
export class RunFailure extends Error {
  readonly reason: Failure['reason'];

  constructor(reason: Failure['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Runs the shards of one code, one at a time. After a rejection it is closed and not used again. */
export interface Runner {
  run(shard: Shard, observer: RunObserver): Promise<Measured>;
  /** Kills its processes, which rejects any run, and resolves once they are gone. */
  close(): Promise<void>;
}
