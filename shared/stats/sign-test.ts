/** The exact two-sided sign test's p, from the counts of untied pairs. */
export function signTest(wins: number, losses: number): number {
  const trials = wins + losses;
  let ways = 1;
  let tail = 1;
  let exponent = 1 - trials;
  for (let count = 1; count <= Math.min(wins, losses); count++) {
    ways = (ways * (trials - count + 1)) / count;
    tail += ways;
    // Binomial coefficients overflow past a thousand trials; powers of two rescale without rounding.
    if (tail > 2 ** 64) {
      ways /= 2 ** 64;
      tail /= 2 ** 64;
      exponent += 64;
    }
  }
  return Math.min(1, tail * 2 ** exponent);
}
