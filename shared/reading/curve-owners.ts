// Gives each curve to the first place that reports its name, so that a metric in two places is drawn once.
import { limits } from '../model/limits.ts';
import type { Progress } from '../wire/protocol.ts';
import { mayContinue } from './files/places.ts';

export class CurveOwners {
  readonly #owners = new Map<string, { place: string; step: number }>();

  /** The part of the progress that `place` may draw. */
  share(progress: Progress, place: string): Progress {
    const { step } = progress;
    const owned = Object.entries(progress.metrics).filter(([name]) => {
      const owner = this.#owners.get(name);
      const mayDraw = owner
        ? owner.place === place || (step > owner.step && mayContinue(place, owner.place))
        : this.#owners.size < limits.metricsPerShard;
      if (mayDraw) this.#owners.set(name, { place, step });
      return mayDraw;
    });
    return { ...progress, metrics: Object.fromEntries(owned) };
  }
}
