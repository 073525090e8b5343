// Gathers the steps that a process's shards ask for, and takes those of one model together.
//
// No result may depend on which shards were there. The backend rounds a batch of one differently from any other, so a
// shard that is alone is padded with copies of itself, and no width is trusted until it has given the very same bits.

import { limits } from '#shared/model/limits';
import { messageOf } from '#shared/util/errors';
import type { Example } from '#tracks/kit/training/data';
import { lossAndGradient, type Step } from '#tracks/kit/training/evaluate';
import type { Model } from '#tracks/kit/training/model';
import type { Tf } from '#tracks/kit/training/tf';
import { at, range } from '#tracks/kit/training/vectors';
import { isGpuOutOfMemory } from '../../core/backend-protocol.ts';
import { stepTogether } from './replica-step.ts';
import { type Trace, Tracer } from './replica-trace.ts';

interface StepRequest {
  /** Absent for a model that does what replicas cannot. */
  trace: Trace | undefined;
  unbatched(): Promise<Step>;
  resolve(step: Step | Promise<Step>): void;
}

/** Sums that are added in another order still agree by chance about one time in three. Each replica's step counts. */
const STEPS_TO_TRUST = 8;

const isSame = (a: Step, b: Step): boolean =>
  Object.is(a.loss, b.loss) && a.gradient.every((value, index) => Object.is(value, b.gradient[index]));

export class Replicas {
  readonly #tf: Tf;
  readonly #tracer: Tracer;
  readonly #leastWidth: number;
  /** By width and signature, how many steps have agreed with the same taken alone. -Infinity once one has not. */
  readonly #agreed = new Map<string, number>();
  /** The signatures that the backend refuses to batch. */
  readonly #refused = new Set<string>();
  #requests: StepRequest[] = [];
  #isBusy = false;

  /** A GPU chooses its algorithms by shape, so there every batch has one width. */
  constructor(tf: Tf, isGpu: boolean) {
    this.#tf = tf;
    this.#tracer = new Tracer(tf);
    this.#leastWidth = isGpu ? limits.replicasPerSeat : 2;
  }

  readonly step = (model: Model, weights: Float32Array, batch: readonly Example[]): Promise<Step> =>
    new Promise((resolve) => {
      const unbatched = (): Promise<Step> => lossAndGradient(this.#tf, model, weights, batch);
      this.#requests.push({ trace: this.#traceOf(model, weights, batch), unbatched, resolve });
      this.#soon();
    });

  #traceOf(model: Model, weights: Float32Array, batch: readonly Example[]): Trace | undefined {
    try {
      const trace = this.#tracer.trace(model, weights, batch);
      return this.#refused.has(trace.signature) ? undefined : trace;
    } catch {
      // If it is the model's own mistake, the unbatched step throws it.
      return undefined;
    }
  }

  /** By the next turn of the event loop, every shard that is training has asked for its step. */
  #soon(): void {
    if (this.#isBusy || this.#requests.length === 0) return;
    this.#isBusy = true;
    setImmediate(async () => {
      await this.#takeLargestGroup();
      this.#isBusy = false;
      this.#soon();
    });
  }

  /** The others wait, which brings shards that started apart into step at an epoch's last, smaller batch. */
  async #takeLargestGroup(): Promise<void> {
    const groups = new Map<string | undefined, StepRequest[]>();
    for (const request of this.#requests)
      groups.set(request.trace?.signature, [...(groups.get(request.trace?.signature) ?? []), request]);
    const group = [...groups.values()]
      .reduce((a, b) => (b.length > a.length ? b : a))
      .slice(0, limits.replicasPerSeat);
    this.#requests = this.#requests.filter((request) => !group.includes(request));
    const traces = group.flatMap(({ trace }) => trace ?? []);
    const steps = traces.length > 0 ? this.#checked(traces) : Promise.resolve(undefined);
    for (const [replica, { resolve, unbatched }] of group.entries())
      resolve(steps.then((taken) => taken?.[replica] ?? unbatched()));
    await steps.catch(() => {});
  }

  async #padded(traces: readonly Trace[]): Promise<Step[]> {
    const padded = range(Math.max(traces.length, this.#leastWidth)).map(
      (replica) => traces[replica] ?? at(traces, 0),
    );
    return (await stepTogether(this.#tf, padded)).slice(0, traces.length);
  }

  /** Undefined where the backend cannot do it. */
  async #checked(traces: readonly Trace[]): Promise<Step[] | undefined> {
    const { signature } = at(traces, 0);
    const kind = `${Math.max(traces.length, this.#leastWidth)} ${signature}`;
    const agreed = this.#agreed.get(kind) ?? 0;
    try {
      if (traces.length === 1 || agreed >= STEPS_TO_TRUST) return await this.#padded(traces);
      const alone: Step[] = [];
      for (const trace of traces) alone.push(...(await this.#padded([trace])));
      if (agreed < 0) return alone;
      const together = await this.#padded(traces);
      const agrees = alone.every((step, replica) => isSame(step, at(together, replica)));
      // NaN agrees with NaN however it was added up.
      const telling = alone.filter(({ loss }) => Number.isFinite(loss)).length;
      this.#agreed.set(kind, agrees ? agreed + telling : -Infinity);
      return alone;
    } catch (error) {
      // A shortage of memory comes and goes, and must not decide how a result is rounded.
      if (isGpuOutOfMemory(error) || /memory|\bOOM\b|alloc/i.test(messageOf(error))) throw error;
      this.#refused.add(signature);
      return undefined;
    }
  }
}

/** Only the TensorFlow backend gains by it. */
export const replicasOn = (tf: Tf, isGpu: boolean): Replicas | undefined =>
  tf.getBackend() === 'tensorflow' ? new Replicas(tf, isGpu) : undefined;
