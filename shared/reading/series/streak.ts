// How a series ends: in ordinary numbers, in zeros, or in NaN and infinities.
import type { Sample } from './sample.ts';

type Kind = 'ordinary' | 'zero' | 'broken';

const kindOf = (value: number): Kind =>
  value === 0 ? 'zero' : Number.isFinite(value) ? 'ordinary' : 'broken';

const LEAD_LENGTH = 3;

export class Streak {
  kind: Kind = 'ordinary';
  length = 0;
  start: Sample<number> | undefined;
  /** The value just before it. */
  before: number | undefined;
  /** The most broken values in a row from which the series came back. */
  longestLapse = 0;
  /** Whether an ordinary number ever followed a 0. */
  hasLeftZero = false;
  /** The series' latest ordinary numbers. */
  readonly lead: number[] = [];
  #last: number | undefined;

  add(sample: Sample<number>): void {
    const kind = kindOf(sample.value);
    if (kind !== this.kind || this.length === 0) {
      // Mixed precision starts with overflows, which say nothing of later ones.
      if (this.kind === 'broken' && this.before !== undefined)
        this.longestLapse = Math.max(this.longestLapse, this.length);
      this.hasLeftZero ||= this.kind === 'zero' && kind === 'ordinary';
      this.kind = kind;
      this.length = 0;
      this.start = sample;
      this.before = this.#last;
    }
    this.length++;
    this.#last = sample.value;
    if (kind === 'ordinary' && this.lead.push(sample.value) > LEAD_LENGTH) this.lead.shift();
  }

  append(later: Streak): void {
    if (!later.start) return;
    const lead = [...this.lead, ...later.lead].slice(-LEAD_LENGTH);
    if (later.before !== undefined) {
      this.#last = later.before;
      this.length = 0;
    }
    this.add(later.start);
    this.length += later.length - 1;
    this.longestLapse = Math.max(this.longestLapse, later.longestLapse);
    this.hasLeftZero ||= later.hasLeftZero;
    this.lead.splice(0, LEAD_LENGTH, ...lead);
    this.#last = later.#last;
  }
}
