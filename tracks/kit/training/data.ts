// Data is plain numbers, so a track owns no tensors and has none to leak.
import { type Random, randomStream } from '#shared/util/random';

export type Vector = readonly number[];

/** An input and its target. */
export interface Example {
  x: Vector;
  y: Vector;
}

/** Draws each split from the stream `data/<its name>`, so the size of one never changes another. */
export function drawSplits<Split extends string>(
  seed: number,
  sizes: Readonly<Record<Split, number>>,
  draw: (random: Random) => Example,
): Record<Split, Example[]> {
  const splits = Object.entries<number>(sizes).map(([name, length]) => {
    const random = randomStream(seed, `data/${name}`);
    return [name, Array.from({ length }, () => draw(random))];
  });
  return Object.fromEntries(splits);
}

/** Consecutive batches of `size` items. The last holds what remains. */
export function* batches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
