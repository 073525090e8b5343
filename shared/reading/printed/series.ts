// The values of one name, kept only as far as a reduction can need them.
import type { Reduction } from '../../model/reading.ts';
import type { Value } from './values.ts';

/** A value, and the line to quote for it. */
export interface Sample<Kind extends Value = Value> {
  value: Kind;
  line: string;
}

export class Series {
  readonly #window: number;
  /** Holds at least the last `window` numbers. It is trimmed only when it has doubled. */
  #recent: number[] = [];
  #last: Sample = { value: 'text', line: '' };
  #min: Sample<number> | undefined;
  #max: Sample<number> | undefined;
  #unclear: Sample | undefined;
  #sinceUnclear = 0;

  /** `window` is the largest `mean_last` that may be asked for. */
  constructor(window: number) {
    this.#window = window;
  }

  add(value: Value, line: string): void {
    if (typeof value !== 'number') {
      this.#last = { value, line };
      if (value === 'text') return;
      this.#unclear = this.#last;
      this.#sinceUnclear = 0;
      return;
    }
    const sample = { value, line };
    this.#last = sample;
    this.#sinceUnclear++;
    if (this.#window > 0 && this.#recent.push(value) >= 2 * this.#window)
      this.#recent = this.#recent.slice(-this.#window);
    if (!Number.isFinite(value)) return;
    if (!this.#min || value < this.#min.value) this.#min = sample;
    if (!this.#max || value > this.#max.value) this.#max = sample;
  }

  /** Not a number where the last value is none, or where an unclear one could have changed the answer. */
  reduce(reduction: Reduction): Sample {
    const last = this.#last;
    if (reduction === 'last' || !Number.isFinite(last.value)) return last;
    if (reduction === 'min') return this.#unclear ?? this.#min ?? last;
    if (reduction === 'max') return this.#unclear ?? this.#max ?? last;
    if (this.#unclear && this.#sinceUnclear < reduction.mean_last) return this.#unclear;
    const values = this.#recent.slice(-reduction.mean_last);
    return { value: values.reduce((sum, value) => sum + value, 0) / values.length, line: last.line };
  }
}
