// Follows a series to the value that a `first` or an `at` asks for, keeping no other.
import type { Derivation } from '../../model/reading.ts';
import type { Sample } from './sample.ts';

export type Question = Exclude<Derivation, { kind: 'atBest' }>;

export class Milestone {
  readonly #question: Question;
  /** `count` says which of the series' values it is, from 1. `step` is the latest that any had by then. */
  found: { sample: Sample<number>; count: number; step: number | undefined } | undefined;
  #isPast = false;
  #step: number | undefined;

  constructor(question: Question) {
    this.#question = question;
  }

  add(sample: Sample<number>, count: number): void {
    const question = this.#question;
    const hadSteps = this.#step !== undefined;
    const step = sample.step ?? this.#step;
    this.#step = step;
    if (question.kind === 'first') {
      // A float32 of 3.28 is a hair off 3.28, and touches it all the same.
      const { value } = sample;
      const touches = value === Math.fround(question.target);
      const passes = question.side === 'below' ? value <= question.target : value >= question.target;
      if (Number.isFinite(value) && (touches || passes)) this.found ??= { sample, count, step };
      return;
    }
    // What came before the first step was only counted, and is no later than that step.
    if (step !== undefined && !hadSteps) this.#isPast = false;
    this.#isPast ||= (question.unit === 'seconds' ? sample.seconds : (step ?? count)) > question.at;
    if (!this.#isPast) this.found = { sample, count, step };
  }

  /** The values from this step on are about to be given again. */
  rewind(step: number): void {
    const question = this.#question;
    if (question.unit === 'seconds') return;
    if (question.kind === 'at') this.#isPast &&= step > question.at;
    else if ((this.found?.sample.step ?? -Infinity) >= step) this.found = undefined;
  }

  /** `count` is the number of values before those of `later`. */
  append(later: Milestone, count: number): void {
    const isOpen = this.#question.kind === 'first' ? !this.found : !this.#isPast;
    if (isOpen && later.found) this.found = { ...later.found, count: count + later.found.count };
    this.#isPast ||= later.#isPast;
  }
}
