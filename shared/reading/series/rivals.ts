// Keeps, of the values that share one name, those that show it to stand for more than one thing.
import type { Sample } from './sample.ts';
import { labelKey } from './words.ts';

const MOST_LABELS = 64;

/** The values under one heading, or of one part. */
export interface Strand {
  label: string;
  first: Sample<number>;
  last: Sample<number>;
  count: number;
}

/** The values that nothing tells apart at the latest step. */
export interface Tie {
  first: Sample<number>;
  last: Sample<number>;
  count: number;
  /** The latest whose value is not that of `last`. */
  other?: Sample<number>;
}

function extend(strands: Map<string, Strand>, label: string, sample: Sample<number>): void {
  const key = label && labelKey(label);
  const strand = strands.get(key);
  if (strand) {
    strand.last = sample;
    strand.count++;
    return;
  }
  // The latest always has a place, since it may be the one that is read.
  if (strands.size === MOST_LABELS) strands.delete([...strands.keys()].at(-1) ?? '');
  strands.set(key, { label, first: sample, last: sample, count: 1 });
}

export const areTied = (a: Sample, b: Sample): boolean =>
  a.step === b.step &&
  (['marks', 'heading', 'part'] as const).every((key) => a.context?.[key] === b.context?.[key]);

export class Rivals {
  /** By `labelKey`, which is empty for the values that have no heading. */
  readonly headings = new Map<string, Strand>();
  readonly parts = new Map<string, Strand>();
  /** The latest value that is of no part. */
  whole: Sample<number> | undefined;
  /** By the length of their progress bar. */
  readonly bars = new Map<string, Strand>();
  /** The latest value in each unit. */
  readonly units = new Map<string | undefined, Sample<number>>();
  tie: Tie | undefined;
  /** The fewest and the most values that an earlier step had. */
  readonly earlier = { fewest: Infinity, most: 0 };
  /** A step such as `epoch: 2.99` is rounded, so neighbours share it. */
  hasRoundedSteps = false;
  /** A running mean starts out equal to its first value. */
  wasBesideItself = false;

  add(sample: Sample<number>): void {
    const { heading = '', part, beside, bar, unit, isRedrawn, isRemark } = sample.context ?? {};
    if (this.units.size < MOST_LABELS) this.units.set(unit, sample);
    if (isRemark) return;
    extend(this.headings, heading, sample);
    if (part) extend(this.parts, part, sample);
    else this.whole = sample;
    if (bar) extend(this.bars, `bar ${bar.total}`, sample);
    this.wasBesideItself ||= beside === sample.value;
    if (sample.step === undefined || isRedrawn) this.tie = undefined;
    else this.#addToTie(sample);
  }

  /** A resumed run may give its last step again. */
  forgetTie(): void {
    this.tie = undefined;
  }

  #addToTie(sample: Sample<number>): void {
    const { tie, earlier } = this;
    this.hasRoundedSteps ||= !Number.isInteger(sample.step);
    if (tie && areTied(tie.last, sample)) {
      if (!Object.is(tie.last.value, sample.value)) tie.other = tie.last;
      tie.last = sample;
      tie.count++;
      return;
    }
    if (tie) {
      earlier.fewest = Math.min(earlier.fewest, tie.count);
      earlier.most = Math.max(earlier.most, tie.count);
    }
    this.tie = { first: sample, last: sample, count: 1 };
  }
}
