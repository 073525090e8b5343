// Follows how far a run has come, from the steps and epochs in the lines of one stream.

export interface Position {
  step: number;
  fraction?: number;
}

interface Count {
  done: number;
  total: number | undefined;
}

const WORDS = 'global[_ ]step|step|iter|iteration|epoch';
/** These make a word a summary, a setting or a unit, as in `best epoch: 3` and `ms/step: 12`. */
const NOT_NOW = '(?<!\\b(?:best|max|total|num|per|every|start|warmup) |(?<!train|trainer|val|eval|test)/)';
const WHOLE = '\\d{1,3}(?:,\\d{3})+(?!\\d)|\\d{1,15}';
const COUNT = new RegExp(
  `(?<![\\w-])(?=${WORDS})${NOT_NOW}(${WORDS})['"]? ?[:=]?[ '"[#]{0,12}` +
    `((?:${WHOLE})(?:\\.\\d+)?)(?![\\w%]|\\.\\d)(?: {0,8}(?:/|of) {0,8}(${WHOLE}))?`,
  'gi',
);
const COUNTER_NAME = new RegExp(`(?:^|[ /])${NOT_NOW}(?:${WORDS})$`, 'i');

export const isCounter = (name: string): boolean => COUNTER_NAME.test(name);

const toNumber = (digits: string): number => Number(digits.replaceAll(',', ''));

/** The count in `3/10`, which for a counter is 3 and not a quotient. */
export function countAt(line: string, at: number): number | undefined {
  const digits = /^\[?(\d+) ?\/ ?\d/.exec(line.slice(at, at + 30))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function countsIn(line: string): { global?: Count; step?: Count; epoch?: Count } {
  const counts: ReturnType<typeof countsIn> = {};
  COUNT.lastIndex = 0;
  for (let match = COUNT.exec(line); match; match = COUNT.exec(line)) {
    const [, word = '', done = '', total] = match;
    const kind = /^g/i.test(word) ? 'global' : /^e/i.test(word) ? 'epoch' : 'step';
    counts[kind] ??= { done: toNumber(done), total: total ? toNumber(total) : undefined };
  }
  return counts;
}

const REMEMBERED_EPOCHS = 10_000;

export class StepTracker {
  /** As of the last line that had a counter. */
  latest: Position | undefined;
  /** Whether that counter was one of steps, and not of epochs. */
  isFine = false;
  #epoch: number | undefined;
  #inEpoch: { epoch: number; step: Count } | undefined;
  #earlierSteps = 0;
  /** For the latest epochs, to which a resumed run may go back. */
  readonly #stepsBefore = new Map<number, number>();
  #isResumed = false;

  resume(): void {
    this.#isResumed = true;
    this.latest = undefined;
  }

  /** Returns whether the line has a counter. */
  read(line: string): boolean {
    const { global, step, epoch } = countsIn(line);
    this.#epoch = epoch?.done ?? this.#epoch;
    const now = global?.done ?? (step ? this.#sinceStart(step) : epoch?.done);
    if (now === undefined) return false;
    this.isFine = Boolean(global ?? step);
    // In a run with epochs, a step's total may be that of one epoch.
    const { done, total } = epoch ?? global ?? (this.#epoch === undefined ? step : undefined) ?? {};
    const known = done !== undefined && total && done <= total;
    this.latest = known ? { step: now, fraction: done / total } : { step: now };
    return true;
  }

  /** Steps that start again in each epoch are counted on, so that a curve does not double back. */
  #sinceStart(step: Count): number {
    if (this.#epoch === undefined) return step.done;
    const before = this.#inEpoch;
    if (before && this.#epoch > before.epoch && step.done <= before.step.done)
      this.#earlierSteps += before.step.total ?? before.step.done;
    if (this.#epoch !== before?.epoch) {
      if (this.#isResumed) this.#earlierSteps = this.#stepsBefore.get(this.#epoch) ?? this.#earlierSteps;
      if (this.#stepsBefore.size >= REMEMBERED_EPOCHS) this.#stepsBefore.clear();
      this.#stepsBefore.set(this.#epoch, this.#earlierSteps);
    }
    this.#isResumed = false;
    this.#inEpoch = { epoch: this.#epoch, step };
    return this.#earlierSteps + step.done;
  }
}
