// Decides what each line of one stream reports.
import type { Reading } from '../../model/reading.ts';
import type { Value } from '../series/sample.ts';
import { PairScanner } from './pairs.ts';
import { LinePattern } from './patterns.ts';
import { countAt, isCounter } from './steps.ts';
import { unsignedPairs } from './unsigned.ts';
import { type Pair, parseValue, readValue } from './values.ts';

function extracted(name: string, pattern: LinePattern, line: string): Pair | undefined {
  const found = pattern.find(line);
  if (!found) return undefined;
  const { text, at, complete } = found;
  // `(\S+)` stops at the first space of `tensor(0.12, device='cuda:0')`.
  const cutShort = /^[\w.]+\([^)]*$/.test(text);
  const value = cutShort ? readValue(line, at).value : parseValue(text);
  return { name, value: complete ? value : 'unclear', at, form: 'extracted' };
}

/** The `Acc` of `Train Loss: 1 Acc: 0.9 Val Loss: 2 Acc: 0.8` is two metrics, and neither can be told. */
export function agreed(first: Value, second: Value): Value {
  if (first === 'text') return second;
  return second === 'text' || Object.is(first, second) ? first : 'unclear';
}

export class LineReader {
  readonly #scanner = new PairScanner();
  readonly #extract: Map<string, LinePattern>;

  constructor(extract: Reading['extract']) {
    this.#extract = new Map(Object.entries(extract).map(([name, source]) => [name, new LinePattern(source)]));
  }

  /** Whether the last line was part of a traceback or a warning. */
  get isInSource(): boolean {
    return this.#scanner.isInSource;
  }

  /** A name may come more than once. In a piece of a line, a cut may have changed any name or number. */
  read(line: string, whole: boolean, isTableRow: boolean): Pair[] {
    const signed = this.#scanner.scan(line);
    const unsigned = isTableRow || this.isInSource ? [] : unsignedPairs(line, signed);
    const pairs = [...signed, ...unsigned].filter(({ name }) => !this.#extract.has(name));
    for (const pair of pairs) if (isCounter(pair.name)) pair.value = countAt(line, pair.at) ?? pair.value;
    for (const [name, pattern] of this.#extract) {
      const pair = extracted(name, pattern, line);
      if (pair) pairs.push(pair);
    }
    if (!whole) for (const pair of pairs) if (pair.value !== 'text') pair.value = 'unclear';
    return pairs;
  }
}
