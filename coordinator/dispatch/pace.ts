// How long a study has left, from how fast it has lately gone.
import type { StudyStatus } from '#shared/wire/api';

type Shards = StudyStatus['shards'];

interface Sample {
  atMs: number;
  trained: number;
}

/** The pace is measured over at least this many shards and this long, once the study has been going that much. */
const WINDOW = { shards: 50, ms: 30_000 };
const LEAST_GAIN = 0.05;

/** With those under way as fractions. Cached ones say nothing about the pace. */
const trainedOf = ({ done, cached, partial }: Shards): number => done - cached + partial;

export class Pace {
  #older: Sample | undefined;
  #newer: Sample | undefined;

  /** Time in which nothing runs says nothing about the pace either. */
  sample(shards: Shards, isHeldUp: boolean, atMs: number): void {
    const now = { atMs, trained: trainedOf(shards) };
    if (isHeldUp || !this.#newer) [this.#older, this.#newer] = [now, now];
    else if (now.trained - this.#newer.trained >= WINDOW.shards && atMs - this.#newer.atMs >= WINDOW.ms)
      [this.#older, this.#newer] = [this.#newer, now];
  }

  secondsLeft(shards: Shards, atMs: number): number | null {
    const gained = trainedOf(shards) - (this.#older?.trained ?? Infinity);
    if (!this.#older || gained < LEAST_GAIN) return null;
    return Math.ceil(
      (Math.max(0, shards.total - shards.done - shards.partial) * (atMs - this.#older.atMs)) / gained / 1000,
    );
  }
}
