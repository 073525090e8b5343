// What an agent knows of its machine when it starts a shard.
import { availableParallelism } from 'node:os';
import type { Hardware } from './hardware.ts';
import type { Python } from './python.ts';

export interface Machine extends Hardware {
  python?: Python;
  /** How many threads one slot may use. */
  threads: number;
  /** How long a shard that is asked to stop has for its checkpoint. */
  graceMs: number;
  /** Its owner allows no code but the built-in tracks. */
  builtinOnly?: boolean;
}

/** So that slots do not fight each other for cores. */
export const threadsPerSlot = (slots: number): number =>
  Math.max(1, Math.floor(availableParallelism() / slots));
