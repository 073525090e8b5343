// Seeded random streams. Each has a name, so that drawing more from one never shifts another.

export interface Random {
  /** 32 random bits. */
  uint32(): number;
  /** Uniform on the open interval (low, high); by default (0, 1). */
  uniform(low?: number, high?: number): number;
  /** Standard normal. */
  normal(): number;
  /** A whole number from 0 to `count - 1`. */
  below(count: number): number;
  /** The numbers 0 to `count - 1` in a random order. */
  permutation(count: number): number[];
}

/** The stream called `name` of a seed: sfc32, with the seed and the name stirred into its state. */
export function randomStream(seed: number, name: string): Random {
  let a = 0x9e3779b9 | 0;
  let b = 0x243f6a88;
  let c = 0xb7e15162 | 0;
  let counter = 1;

  function uint32(): number {
    const next = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + next) | 0;
    return next >>> 0;
  }

  // Twelve rounds spread a one-bit change over the whole state.
  for (const character of `${seed}/${name}`) {
    a ^= character.codePointAt(0) ?? 0;
    for (let round = 0; round < 12; round++) uint32();
  }

  const uniform = (low = 0, high = 1): number => low + ((high - low) * (uint32() + 0.5)) / 2 ** 32;
  const below = (count: number): number => Math.floor(uniform() * count);
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

  function permutation(count: number): number[] {
    const order: number[] = [];
    for (let index = 0; index < count; index++) {
      const swap = below(index + 1);
      order[index] = order[swap] ?? index;
      order[swap] = index;
    }
    return order;
  }

  return { uint32, uniform, normal, below, permutation };
}
