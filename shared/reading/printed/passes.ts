// Follows passes over the data, such as `Test: [10/79] …`, to the line that sums one up.
import type { Sample } from '../series/sample.ts';
import { isNumber, isUnfinished } from '../series/sample.ts';
import { splitOf } from '../series/words.ts';

interface Batch {
  name: string;
  sample: Sample<number>;
}

/** A line such as `Total time` may come between. */
const FARTHEST_LINES = 4;
/** As far as the other ranks' batches move a mean. */
const NEAR = 0.1;

/** torchvision sums `acc1` up as `Acc@1`. */
const keyOf = (name: string): string => name.toLowerCase().replace(/^.* |[^\p{L}\d]/gu, '');

function sumsUp(name: string, sample: Sample<number>, { name: batchName, sample: batch }: Batch): boolean {
  const split = splitOf(`${sample.context?.heading ?? ''} ${name}`);
  const own = splitOf(`${batch.context?.heading ?? ''} ${batchName}`) ?? 'train';
  if (sample.order - batch.order > FARTHEST_LINES || (split ?? own) !== own) return false;
  if (sample.step !== batch.step || sample.context?.isRemark || sample.context?.isRedrawn) return false;
  const mean = batch.context?.beside;
  if (mean !== undefined && Math.abs(sample.value - mean) <= NEAR * Math.abs(mean)) return true;
  return !sample.hasOwnStep && (mean === undefined || isUnfinished(batch));
}

export class Passes {
  readonly #latest = new Map<string, Batch>();

  /** Marks the value if it is a batch's or a summary. For a summary, returns the name that its batches had. */
  follow(name: string, sample: Sample): string | undefined {
    const { context = {} } = sample;
    const { batch, heading, beside } = context;
    if (!isNumber(sample) || (!batch && this.#latest.size === 0)) return undefined;
    const key = keyOf(name);
    const latest = this.#latest.get(key);
    const before = latest?.sample.context;
    if (batch) {
      const goesOn = before?.heading === heading && batch.done > (before?.batch?.done ?? Infinity);
      // A lone `[3/10]` may as well count epochs.
      context.isInPass = goesOn || beside !== undefined;
      this.#latest.set(key, { name, sample });
      return undefined;
    }
    this.#latest.delete(key);
    if (!latest || !before?.isInPass || !sumsUp(name, sample, latest)) return undefined;
    context.sumsUp = before.heading ?? '';
    return latest.name;
  }
}
