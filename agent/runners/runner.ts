// What a slot needs of anything that runs shards.

import { configJson } from '#shared/model/config';
import type { Metrics } from '#shared/model/metrics';
import type { Result, Shard } from '#shared/model/shard';
import type { Progress } from '#shared/wire/protocol';
import type { Stream } from '../core/secrets.ts';
import type { ShardVariables } from './warm-protocol.ts';

export interface RunObserver {
  onProgress(progress: Progress): void;
  onOutput(stream: Stream, chunk: Buffer): void;
  /** So many shards now run in its process, and share its time. */
  onShared?(count: number): void;
}

export interface Measured extends Pick<Result, 'runtime' | 'readFrom'> {
  metrics: Metrics;
}

/** One of several shards that a runner trains at once. */
export interface ReplicaOptions {
  number: number;
  /** Its own PAIRGRID_CHECKPOINT. */
  checkpoint: string;
  /** Ends this shard, and leaves the others. */
  signal: AbortSignal;
}

/** Runs the shards of one code, one at a time unless they are replicas. After a rejection it is closed and not used again. */
export interface Runner {
  /** Whether it has a process now. */
  readonly isAlive: boolean;
  /** Resolves once the code is loaded. */
  load(observer: RunObserver): Promise<void>;
  run(shard: Shard, observer: RunObserver, replica?: ReplicaOptions): Promise<Measured>;
  /** Tells the running shard to save its checkpoint and exit. */
  askToStop(): void;
  /** Kills its processes, which rejects any run, and resolves once they are gone. */
  close(): Promise<void>;
}

export const shardVariables = ({ system, seed, config }: Shard): ShardVariables => ({
  PAIRGRID_SYSTEM: system,
  PAIRGRID_SEED: String(seed),
  PAIRGRID_CONFIG: configJson(config),
});
