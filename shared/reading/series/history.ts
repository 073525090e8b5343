// A series' numbers with their places, in plain arrays that take 32 bytes for each.
import type { Sample } from './sample.ts';

export class History {
  readonly values: number[] = [];
  /** NaN where there is none. */
  readonly steps: number[] = [];
  readonly orders: number[] = [];
  readonly seconds: number[] = [];
  readonly #columns = [this.values, this.steps, this.orders, this.seconds];
  readonly #least: number;

  /** It keeps at least the last `least` numbers, and is trimmed only when it has doubled. */
  constructor(least: number) {
    this.#least = least;
  }

  add({ value, step = Number.NaN, order, seconds }: Omit<Sample<number>, 'origin'>): void {
    this.steps.push(step);
    this.orders.push(order);
    this.seconds.push(seconds);
    if (this.values.push(value) < 2 * this.#least) return;
    for (const column of this.#columns) column.splice(0, this.#least);
  }

  /** Drops the numbers from this step on, and returns how many they were. */
  rewind(step: number): number {
    const kept = this.steps.findLastIndex((each) => !(each >= step)) + 1;
    const dropped = this.values.length - kept;
    for (const column of this.#columns) column.length = kept;
    return dropped;
  }

  append({ values, steps, orders, seconds }: History): void {
    for (const [index, value] of values.entries())
      this.add({ value, step: steps[index], order: orders[index] ?? 0, seconds: seconds[index] ?? 0 });
  }
}
