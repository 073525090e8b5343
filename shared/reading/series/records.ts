// A series' successive lows or highs, so that an earlier one returns when a resumed run takes back the latest.
import type { Sample } from './sample.ts';

export class Records {
  #samples: Sample<number>[] = [];
  readonly #sign: number;
  readonly #depth: number;

  constructor(sign: 1 | -1, depth: number) {
    this.#sign = sign;
    this.#depth = depth;
  }

  get best(): Sample<number> | undefined {
    return this.#samples.at(-1);
  }

  add(sample: Sample<number>): void {
    const { best } = this;
    if (best && this.#sign * sample.value <= this.#sign * best.value) return;
    if (this.#samples.push(sample) > 2 * this.#depth) this.#samples.splice(0, this.#depth);
  }

  rewind(step: number): void {
    this.#samples = this.#samples.filter((sample) => (sample.step ?? -Infinity) < step);
  }

  append(later: Records): void {
    for (const sample of later.#samples) this.add(sample);
  }
}
