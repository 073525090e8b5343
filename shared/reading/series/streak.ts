// How a series ends: in ordinary numbers, in zeros, or in NaN and infinities.
import type { Sample } from './sample.ts';

type Kind = 'ordinary' | 'zero' | 'broken';

const kindOf = (value: number): Kind =>
  value === 0 ? 'zero' : Number.isFinite(value) ? 'ordinary' : 'broken';

export class Streak {
  kind: Kind = 'ordinary';
  length = 0;
  start: Sample<number> | undefined;
  /** The value just before it. */
  before: number | undefined;
  /** The most broken values in a row from which the series came back. */
  longestLapse = 0;
  #last: number | undefined;

  add(sample: Sample<number>): void {
    const kind = kindOf(sample.value);
    if (kind !== this.kind || this.length === 0) {
      // Mixed precision starts with overflows, which say nothing of later ones.
      if (this.kind === 'broken' && this.before !== undefined)
        this.longestLapse = Math.max(this.longestLapse, this.length);
      this.kind = kind;
      this.length = 0;
      this.start = sample;
      this.before = this.#last;
    }
    this.length++;
    this.#last = sample.value;
  }

  append(later: Streak): void {
    if (!later.start) return;
    if (later.before !== undefined) {
      this.#last = later.before;
      this.length = 0;
    }
    this.add(later.start);
    this.length += later.length - 1;
    this.longestLapse = Math.max(this.longestLapse, later.longestLapse);
    this.#last = later.#last;
  }
}
