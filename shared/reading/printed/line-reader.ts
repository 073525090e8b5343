// Decides what each line of one stream reports.
import type { Reading } from '../../model/reading.ts';
import { PairScanner } from './pairs.ts';
import { LinePattern } from './patterns.ts';
import { countAt, isCounter } from './steps.ts';
import { type Pair, parseValue, readValue, type Value } from './values.ts';

function extracted(name: string, pattern: LinePattern, line: string): Pair | undefined {
  const found = pattern.find(line);
  if (!found) return undefined;
  const { text, at, complete } = found;
  // `(\S+)` stops at the first space of `tensor(0.12, device='cuda:0')`.
  const cutShort = /^[\w.]+\([^)]*$/.test(text);
  const value = cutShort ? readValue(line, line.indexOf(text, at)).value : parseValue(text);
  return { name, value: complete ? value : 'unclear', at };
}

/** The `Acc` of `Train Loss: 1 Acc: 0.9 Val Loss: 2 Acc: 0.8` is two metrics, and neither can be told. */
function agreed(first: Value, second: Value): Value {
  if (first === 'text') return second;
  return second === 'text' || Object.is(first, second) ? first : 'unclear';
}

export class LineReader {
  readonly #scanner = new PairScanner();
  readonly #extract: Map<string, LinePattern>;

  constructor(extract: Reading['extract']) {
    this.#extract = new Map(Object.entries(extract).map(([name, source]) => [name, new LinePattern(source)]));
  }

  /** One pair for each name. In a piece of a line, a cut may have changed any name or number. */
  read(line: string, whole: boolean): Iterable<Pair> {
    const pairs = new Map<string, Pair>();
    for (const pair of this.#scanner.scan(line)) {
      if (this.#extract.has(pair.name)) continue;
      if (isCounter(pair.name)) pair.value = countAt(line, pair.at) ?? pair.value;
      const earlier = pairs.get(pair.name);
      if (earlier) earlier.value = agreed(earlier.value, pair.value);
      else pairs.set(pair.name, pair);
    }
    for (const [name, pattern] of this.#extract) {
      const pair = extracted(name, pattern, line);
      if (pair) pairs.set(name, pair);
    }
    if (!whole) for (const pair of pairs.values()) if (pair.value !== 'text') pair.value = 'unclear';
    return pairs.values();
  }
}
