// Collects a shard's training curves within a fixed size.
import { limits } from '../model/limits.ts';
import type { Metrics } from '../model/metrics.ts';
import type { Curves } from '../model/shard.ts';

type Point = [step: number, value: number];

interface Curve {
  kept: Point[];
  last: Point;
  seen: number;
  /** One point in this many is kept. */
  stride: number;
}

export class CurveRecorder {
  readonly #curves = new Map<string, Curve>();
  #kept = 0;

  add(step: number, metrics: Metrics): void {
    for (const [name, value] of Object.entries(metrics)) {
      const point: Point = [step, value];
      const curve = this.#curves.get(name) ?? { kept: [], last: point, seen: 0, stride: 1 };
      if (curve.seen === 0 && this.#curves.size >= limits.metricsPerShard) continue;
      this.#curves.set(name, curve);
      curve.last = point;
      if (curve.seen++ % curve.stride !== 0) continue;
      curve.kept.push(point);
      if (++this.#kept > limits.curveValues) this.#thinLongest();
    }
  }

  // The longest goes first, so a loss printed at every step cannot crowd out a rare evaluation.
  #thinLongest(): void {
    const longest = [...this.#curves.values()].reduce((a, b) => (b.kept.length > a.kept.length ? b : a));
    const thinned = longest.kept.filter((_, index) => index % 2 === 0);
    this.#kept -= longest.kept.length - thinned.length;
    longest.kept = thinned;
    longest.stride *= 2;
  }

  /** Each curve ends at its true last point. */
  curves(): Curves {
    return Object.fromEntries(
      [...this.#curves].map(([name, { kept, last }]) => [
        name,
        kept.at(-1) === last ? kept : [...kept, last],
      ]),
    );
  }
}
