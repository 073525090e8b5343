import fc from 'fast-check';
import { expect, it } from 'vitest';
import { randomStream } from '../util/random.ts';
import { signFlipTest } from './sign-flip.ts';
import { signTest } from './sign-test.ts';

/** Every pattern of signs, on whole numbers, where ties are exact. */
function bruteForce(differences) {
  const total = (pattern) =>
    Math.abs(differences.reduce((sum, d, index) => sum + ((pattern >> index) & 1 ? -d : d), 0));
  const patterns = Array.from({ length: 2 ** differences.length }, (_, pattern) => pattern);
  return patterns.filter((pattern) => total(pattern) >= total(0)).length / patterns.length;
}

const asPairs = (differences) => differences.map((idea) => ({ baseline: 0, idea }));
const wholeNumbers = (minLength) => fc.array(fc.integer({ min: -6, max: 9 }), { minLength, maxLength: 11 });

it('matches brute force', () => {
  fc.assert(
    fc.property(wholeNumbers(1), (differences) => {
      expect(signFlipTest(asPairs(differences)).pValue).toBe(bruteForce(differences));
    }),
    { numRuns: 300 },
  );
});

it('matches brute force where the patterns take several batches', () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -6, max: 9 }), { minLength: 12, maxLength: 14 }),
      (differences) => {
        expect(signFlipTest(asPairs(differences)).pValue).toBe(bruteForce(differences));
      },
    ),
    { numRuns: 10 },
  );
});

it('counts ties despite rounding, at any scale and offset', () => {
  const scales = fc.integer({ min: -30, max: 30 }).map((power) => 1.1 * 10 ** power);
  fc.assert(
    fc.property(
      wholeNumbers(1),
      scales,
      fc.integer({ min: -1e6, max: 1e6 }),
      (differences, scale, offset) => {
        const pairs = differences.map((d, index) => ({
          baseline: (offset + index) * scale,
          idea: (offset + index + d) * scale,
        }));
        expect(signFlipTest(pairs).pValue).toBe(bruteForce(differences));
      },
    ),
    { numRuns: 300 },
  );
});

it('gives the interval that brute force does not reject, and no more', () => {
  // Every mean of up to 11 multiples of this number is whole.
  const unit = 27720;
  fc.assert(
    fc.property(wholeNumbers(6), (small) => {
      const differences = small.map((d) => d * unit);
      const test = signFlipTest(asPairs(differences));
      const [low, high] = test.interval;
      const rejects = (shift) => bruteForce(differences.map((d) => d - shift)) < 0.05;
      expect([low - 1, low, high, high + 1].map(rejects)).toEqual([true, false, false, true]);
      expect(low > 0 || high < 0).toBe(test.pValue < 0.05);
    }),
  );
});

it('does not let one huge value hide the other differences', () => {
  expect(signFlipTest(asPairs([1e30, 1e-3, 2e-3, 3e-3, 4e-3, 5e-3, 6e-3, 7e-3])).pValue).toBe(2 / 256);
});

it('is exact at 20 pairs, and draws 100,000 patterns beyond', () => {
  const rising = (length) => asPairs(Array.from({ length }, (_, index) => index + 1));
  expect(signFlipTest(rising(20)).pValue).toBe(2 ** -19);
  expect(signFlipTest(rising(60)).pValue).toBe(1 / 100_001);
});

// With differences of ±1 the sign-flip test is the sign test, whose p is known exactly.
it.each([
  [15, 6],
  [40, 24],
  [2580, 2420],
])('estimates p within its sampling error for %i wins and %i losses', (wins, losses) => {
  const exact = signTest(wins, losses);
  const { pValue } = signFlipTest(asPairs([...Array(wins).fill(1), ...Array(losses).fill(-1)]));
  expect(Math.abs(pValue - exact)).toBeLessThan(4 * Math.sqrt(exact / 100_000));
});

it('repeats its draws, and agrees with its own interval at both ends', () => {
  const random = randomStream(1, 'differences');
  const differences = Array.from({ length: 30 }, () => random.normal() + 0.3);
  const pAt = (shift) => signFlipTest(asPairs(differences.map((d) => d - shift))).pValue;
  const [low, high] = signFlipTest(asPairs(differences)).interval;
  expect(pAt(0)).toBe(pAt(0));
  expect([low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9].map((shift) => pAt(shift) < 0.05)).toEqual([
    true,
    false,
    false,
    true,
  ]);
});
