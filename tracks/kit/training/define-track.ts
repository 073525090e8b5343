// The contract between an experiment's code and the grid.
import type { Metrics } from '#shared/model/metrics';
import type { StudyKeys } from '#shared/model/study-keys';
import type { Example } from './data.ts';
import type { Step } from './evaluate.ts';
import type { Model } from './model.ts';
import type { Tf } from './tf.ts';

/** A point of a training curve. */
export interface Progress {
  step: number;
  /** How much of the shard is done, from 0 to 1. */
  fraction?: number;
  metrics: Metrics;
}

/** Everything that one shard is given. */
export interface ShardContext<Config = Record<string, number>> {
  tf: Tf;
  system: string;
  config: Config;
  seed: number;
  /** Streams a point of the training curve to the coordinator. */
  progress(point: Progress): void;
  /**
   * If the shard is asked to stop, `current()` is saved at the next turn of the event loop. In the shard's next
   * attempt, the same call returns that. `train` uses it, so only a loop of your own needs to.
   */
  resumable?<State>(current: () => State): State | undefined;
  /** How `train` takes a step together with other shards, where it can. A track has no need to call it. */
  replicaStep?(model: Model, weights: Float32Array, batch: readonly Example[]): Promise<Step>;
}

/** An experiment: defaults for the keys of a study file, and the code that trains one shard. */
export interface Track<Config = Record<string, number>> extends StudyKeys {
  name: string;
  /** One line, for `pairgrid tracks`. */
  description?: string;
  model?: string;
  domain?: string;
  /** The signature, in words. */
  prediction?: string;
  /** What the experiment does not test. */
  limitations?: string;
  /**
   * Lets shards that differ only in seed or `lr` run at once in one process, where `train` takes their steps as one.
   * `run` must then keep no state outside itself, and gets no PAIRGRID_ variables.
   */
  replicas?: boolean;
  /** Throws on a system or a config that `run` would refuse. It is called as the study is read, before any shard runs. */
  check?(system: string, config: Config): void;
  /** Trains one (system, config, seed) and returns its metrics and signature measurements. */
  run(shard: ShardContext<Config>): Metrics | Promise<Metrics>;
}

/** Gives a track its types. */
export function defineTrack<Config = Record<string, number>>(track: Track<Config>): Track<Config> {
  return track;
}
