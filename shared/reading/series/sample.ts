// One value of a metric, with where and when it came.

/** `unclear` holds a number that cannot be told (`0,12`, `[1, 2]`). `text` holds none (`None`, `adam`). */
export type Value = number | 'unclear' | 'text';

/** The `10/79` of a pass over the data. */
export interface Count {
  done: number;
  total: number;
}

/** What else a value's line or record says about it. */
export interface Context {
  /** As in `Val: loss=1`. */
  heading?: string;
  /** One of several that each report for themselves, such as `rank 0`. */
  part?: string;
  /** The number in brackets after it, as in `0.5 (0.6)`. */
  beside?: number;
  unit?: string;
  /** As in `Test: [10/79]`. */
  batch?: Count;
  /** That count is one of batches, and not of epochs. */
  isInPass?: boolean;
  /** How far its progress bar is. */
  bar?: Count;
  /** The heading of the batches that it sums up, which is empty if they have none. */
  sumsUp?: string;
  /** The other counters, such as a batch number, which tell it from others at the same step. */
  marks?: string;
  /** From a progress bar, whose next drawing replaces it. */
  isRedrawn?: boolean;
  /** From a line that looks back, as one about the best checkpoint does. */
  isRemark?: boolean;
  /** Its step counts updates, and not whole epochs. */
  hasFineStep?: boolean;
}

export interface Sample<Kind extends Value = Value> {
  value: Kind;
  /** `stdout`, `stderr`, a file's name, or empty for a function. */
  origin: string;
  /** The number of its line or record there. */
  order: number;
  seconds: number;
  step?: number;
  fraction?: number;
  /** False where the step is that of an earlier line. */
  hasOwnStep?: boolean;
  /** To quote. Absent for a value that came as a number. */
  line?: string;
  /** The worth of its last printed digit. */
  resolution?: number;
  context?: Context;
}

export const isNumber = (sample: Sample): sample is Sample<number> => typeof sample.value === 'number';

export const isFromFile = ({ line, origin }: Sample): boolean => line === undefined && origin !== '';

/** Whether batches were still to come. They may be counted from 0. */
export const isUnfinished = ({ context }: Sample): boolean =>
  context?.isInPass === true && context.batch !== undefined && context.batch.done < context.batch.total - 1;

/** Only steps order the values of two files, and nothing orders those of two streams. */
export function isLater(a: Sample, b: Sample): boolean {
  if (a.origin === b.origin) return a.order > b.order;
  return isFromFile(a) && isFromFile(b) && (a.step ?? -Infinity) > (b.step ?? Infinity);
}

/** Twice the precision of a float32. */
const ROUNDING = 2.4e-7;

type Rounded = Pick<Sample<number>, 'value' | 'resolution'>;

/** Whether two numbers may be one, as stored or printed in two ways. */
export function isSame(a: Rounded, b: Rounded): boolean {
  if (!Number.isFinite(a.value) || !Number.isFinite(b.value)) return Object.is(a.value, b.value);
  const printing = a.resolution === b.resolution ? 0 : ((a.resolution ?? 0) + (b.resolution ?? 0)) / 2;
  return Math.abs(a.value - b.value) <= printing + ROUNDING * Math.abs(a.value);
}
