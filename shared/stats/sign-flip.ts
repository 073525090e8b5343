// The paired sign-flip permutation test, and the interval that inverts it.
//
// A pattern of signs splits the pairs into kept and flipped. Against the null "the difference is δ", it is as
// extreme as the data exactly when δ lies between the two parts' mean differences. So each pattern is a span,
// p is the share of spans that cover 0, and the interval is every δ that enough spans cover.
import { randomStream } from '../random.ts';

export interface Pair {
  baseline: number;
  idea: number;
}

export type Interval = [low: number, high: number];

export interface SignFlipTest {
  pValue: number;
  /** Every difference whose p is at least `alpha`; null where there are too few pairs to bound it. */
  interval(alpha: number): Interval | null;
}

const MOST_EXACT_PAIRS = 20;
const BATCHES = 100;
const DRAWS_PER_BATCH = 1000;
const BITS_PER_BATCH = 10;

/** The rounding error of a sum of differences, as a share of the values behind it. */
const ROUNDING = 16 * Number.EPSILON;

const magnitude = (pair: Pair): number => Math.abs(pair.baseline) + Math.abs(pair.idea);

/** Whether the two values differ by no more than rounding. */
export const isTie = (pair: Pair): boolean =>
  Math.abs(pair.idea - pair.baseline) <= ROUNDING * magnitude(pair);

/** Patterns 1 to `count`, where pattern g flips pair i if `g & codes[i]` has an odd number of bits. */
interface Patterns {
  codes: Uint32Array;
  bits: number;
  count: number;
}

function* patternsFor(pairCount: number): Generator<Patterns> {
  if (pairCount <= MOST_EXACT_PAIRS) {
    // The first pair is never flipped, since a pattern and its mirror image make the same span.
    const codes = Uint32Array.from({ length: pairCount }, (_, index) => (1 << index) >> 1);
    yield { codes, bits: pairCount - 1, count: 2 ** (pairCount - 1) - 1 };
    return;
  }
  // Random codes make each pattern uniform and any two independent, at a thousandth of the cost of drawing
  // every sign.
  const random = randomStream(0, 'sign-flip');
  for (let batch = 0; batch < BATCHES; batch++) {
    const codes = new Uint32Array(pairCount);
    for (let index = 0; index < pairCount; index++) codes[index] = random.uint32() >>> (32 - BITS_PER_BATCH);
    yield { codes, bits: BITS_PER_BATCH, count: DRAWS_PER_BATCH };
  }
}

/**
 * Each pattern's sum of kept values (at 2g) and of flipped ones (at 2g + 1). This is a Walsh-Hadamard
 * butterfly without subtraction, so one huge value cannot swallow the sums that it is no part of.
 */
function partSums(values: Float64Array, { codes, bits }: Patterns): Float64Array {
  const sums = new Float64Array(2 << bits);
  const at = (index: number): number => sums[index] ?? 0;
  for (let index = 0; index < codes.length; index++) {
    const slot = 2 * (codes[index] ?? 0);
    sums[slot] = at(slot) + (values[index] ?? 0);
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
  return sums;
}

/** Tests idea − baseline against 0. Needs at least one pair, and finite values. */
export function signFlipTest(pairs: readonly Pair[]): SignFlipTest {
  const differences = new Float64Array(pairs.map((pair) => pair.idea - pair.baseline));
  const magnitudes = new Float64Array(pairs.map(magnitude));
  const ones = new Float64Array(pairs.length).fill(1);

  // The data's own pattern covers everything. Among random draws, it is the +1 correction.
  const lows = [-Infinity];
  const highs = [Infinity];
  let covering = 1;
  for (const patterns of patternsFor(pairs.length)) {
    const sums = partSums(differences, patterns);
    const scales = partSums(magnitudes, patterns);
    const sizes = partSums(ones, patterns);
    const partMean = (part: number): number => {
      const sum = sums[part] ?? 0;
      return Math.abs(sum) <= ROUNDING * (scales[part] ?? 0) ? 0 : sum / (sizes[part] ?? 1);
    };
    for (let kept = 2; kept <= 2 * patterns.count; kept += 2) {
      const splits = sizes[kept] !== 0 && sizes[kept + 1] !== 0;
      const low = splits ? Math.min(partMean(kept), partMean(kept + 1)) : -Infinity;
      const high = splits ? Math.max(partMean(kept), partMean(kept + 1)) : Infinity;
      lows.push(low);
      highs.push(high);
      if (low <= 0 && high >= 0) covering++;
    }
  }

  return {
    pValue: covering / lows.length,
    interval(alpha) {
      const needed = Math.ceil(alpha * lows.length);
      const low = Float64Array.from(lows).sort()[needed - 1] ?? -Infinity;
      const high = Float64Array.from(highs).sort().at(-needed) ?? Infinity;
      return Number.isFinite(low) && Number.isFinite(high) ? [low, high] : null;
    },
  };
}
