// The paired sign-flip permutation test, and the interval that inverts it.
//
// A pattern of signs splits the pairs into kept and flipped. Against the null "the difference is δ", it is as
// extreme as the data exactly when δ lies between the two parts' mean differences. So each pattern is a span,
// p is the share of spans that cover 0, and the interval is every δ that enough spans cover.
import { randomStream } from '../util/random.ts';
import { ALPHA } from './power.ts';

export interface Pair {
  baseline: number;
  idea: number;
}

export type Interval = [low: number, high: number];

const MOST_EXACT_PAIRS = 20;
const BATCHES = 100;
const DRAWS_PER_BATCH = 1000;
const BITS_PER_BATCH = 10;

/** The rounding error of a sum of differences, as a share of the values behind it. */
export const ROUNDING = 16 * Number.EPSILON;

export const magnitude = (pair: Pair): number => Math.abs(pair.baseline) + Math.abs(pair.idea);

/** Whether the two values differ by no more than rounding. */
export const isTie = (pair: Pair): boolean =>
  Math.abs(pair.idea - pair.baseline) <= ROUNDING * magnitude(pair);

/**
 * A batch of patterns, numbered from `first` up to `end`. Pair i has the code `places[i] >> 1`, and starts out
 * flipped if `places[i]` is odd. Pattern g flips it (again) if `g & code` has an odd number of bits.
 */
interface Batch {
  places: Uint32Array;
  first: number;
  end: number;
}

const patternCount = (pairCount: number): number =>
  pairCount <= MOST_EXACT_PAIRS ? 2 ** (pairCount - 1) : BATCHES * DRAWS_PER_BATCH + 1;

function* batchesFor(pairCount: number): Generator<Batch> {
  if (pairCount <= MOST_EXACT_PAIRS) {
    // The last pair is never flipped, since a pattern and its mirror image make the same span.
    const inner = Math.min(pairCount - 1, BITS_PER_BATCH);
    for (let outer = 0; outer < 2 ** (pairCount - 1 - inner); outer++) {
      const places = Uint32Array.from({ length: pairCount }, (_, index) =>
        index < inner ? 2 << index : (outer >> (index - inner)) & 1,
      );
      yield { places, first: 0, end: 2 ** inner };
    }
    return;
  }
  // Random codes make each pattern uniform and any two independent, at a thousandth of the cost of drawing
  // every sign. The first batch also has pattern 0, the data's own, which is the +1 correction.
  const random = randomStream(0, 'sign-flip');
  for (let batch = 0; batch < BATCHES; batch++) {
    const places = new Uint32Array(pairCount);
    for (let index = 0; index < pairCount; index++)
      places[index] = 2 * (random.uint32() >>> (32 - BITS_PER_BATCH));
    yield { places, first: batch === 0 ? 0 : 1, end: DRAWS_PER_BATCH + 1 };
  }
}

/**
 * Fills in each pattern's sum of kept values (at 2g) and of flipped ones (at 2g + 1). This is a Walsh-Hadamard
 * butterfly without subtraction, so one huge value cannot swallow the sums that it is no part of.
 */
function sumParts(values: Float64Array, { places }: Batch, sums: Float64Array): void {
  const at = (index: number): number => sums[index] ?? 0;
  sums.fill(0);
  for (let index = 0; index < places.length; index++) {
    const place = places[index] ?? 0;
    sums[place] = at(place) + (values[index] ?? 0);
  }
  for (let stride = 2; stride < sums.length; stride *= 2) {
    for (let block = 0; block < sums.length; block += 2 * stride) {
      for (let clear = block, set = block + stride; clear < block + stride; clear += 2, set += 2) {
        const kept = at(clear);
        const flipped = at(clear + 1);
        const otherKept = at(set);
        const otherFlipped = at(set + 1);
        sums[clear] = kept + otherKept;
        sums[clear + 1] = flipped + otherFlipped;
        sums[set] = kept + otherFlipped;
        sums[set + 1] = flipped + otherKept;
      }
    }
  }
}

function forEachSpan(pairs: readonly Pair[], visit: (low: number, high: number) => void): void {
  const differences = new Float64Array(pairs.map((pair) => pair.idea - pair.baseline));
  const magnitudes = new Float64Array(pairs.map(magnitude));
  const ones = new Float64Array(pairs.length).fill(1);
  const sums = new Float64Array(2 << Math.min(pairs.length - 1, BITS_PER_BATCH));
  const scales = sums.slice();
  const sizes = sums.slice();
  const partMean = (part: number): number => {
    const sum = sums[part] ?? 0;
    return Math.abs(sum) <= ROUNDING * (scales[part] ?? 0) ? 0 : sum / (sizes[part] ?? 1);
  };
  for (const batch of batchesFor(pairs.length)) {
    sumParts(differences, batch, sums);
    sumParts(magnitudes, batch, scales);
    sumParts(ones, batch, sizes);
    for (let kept = 2 * batch.first; kept < 2 * batch.end; kept += 2) {
      // A pattern that splits nothing is the data's own, and covers everything.
      if (sizes[kept] === 0 || sizes[kept + 1] === 0) visit(-Infinity, Infinity);
      else visit(Math.min(partMean(kept), partMean(kept + 1)), Math.max(partMean(kept), partMean(kept + 1)));
    }
  }
}

/** The `rank`-th smallest of the values added, which needs room for only twice that many. */
function orderStatistic(rank: number): { add(value: number): void; value(): number } {
  const smallest = new Float64Array(2 * rank).fill(Infinity);
  let next = 0;
  let cutOff = Infinity;
  const value = (): number => smallest.sort()[rank - 1] ?? Infinity;
  return {
    value,
    add(added) {
      if (added >= cutOff) return;
      smallest[next++] = added;
      if (next < smallest.length) return;
      cutOff = value();
      next = rank;
    },
  };
}

/**
 * Tests idea − baseline against 0. Needs at least one pair, and finite values. The interval holds every
 * difference whose p is at least `alpha`, and is null where there are too few pairs to bound it.
 */
export function signFlipTest(
  pairs: readonly Pair[],
  alpha: number = ALPHA,
): { pValue: number; interval: Interval | null } {
  const total = patternCount(pairs.length);
  const lows = orderStatistic(Math.ceil(alpha * total));
  const negatedHighs = orderStatistic(Math.ceil(alpha * total));
  let covering = 0;
  forEachSpan(pairs, (low, high) => {
    if (low <= 0 && high >= 0) covering++;
    lows.add(low);
    negatedHighs.add(-high);
  });
  const interval: Interval = [lows.value(), -negatedHighs.value()];
  return { pValue: covering / total, interval: interval.every(Number.isFinite) ? interval : null };
}
