// Finds the named values in the lines of one stream.
import { nameBefore } from './names.ts';
import { ObjectReader } from './objects.ts';
import { matchAt, type Pair, readValue, type ValueAt } from './values.ts';

const SIGN = /:\/\/\S*|[:=]+|[{：]/g;
const SPACE = /\s*/y;
const TOKEN = /[^\s,;|{]*/y;
/** The value in `optimizer=adam loss=0.1`, which is no part of the next name. */
const WORD_VALUE = /[^\s,;|{:=]+(?= +[^\s:=])/y;
/** What has a whole number after a colon and is no metric: a file, a host, a device, a time of day. */
const PLACE = /(?:\.[a-z]\w*|(?:^| )(?:localhost|cuda|cpu|gpu|mps|xla|tpu|\d+))$/i;
const PLACE_NUMBER = /\d+(?!\.?\d)/y;
/** The end of `module:function:42 - message`. */
const LOG_LINE_NUMBER = /\d+(?: - |\])/y;
/** Python follows these lines with a line of source, in which `loss = 0` is not a result. */
const SOURCE_HEADING = /^\s*File ".*", line \d|:\d+: \w*Warning: /;

function endOf(pattern: RegExp, line: string, at: number): number {
  return matchAt(pattern, line, at) ? pattern.lastIndex : at;
}

function isPlace(line: string, name: string, colon: number): boolean {
  if (!matchAt(PLACE_NUMBER, line, colon + 1)) return false;
  const chained = line[colon - name.length - 1] === ':';
  return PLACE.test(name) || (chained && matchAt(LOG_LINE_NUMBER, line, colon + 1) !== null);
}

/** Reads the pair round the sign at `sign`, if there is one, and returns where the next name may start. */
function readPair(line: string, floor: number, sign: number, pairs: Pair[]): number {
  const name = nameBefore(line, floor, sign);
  const colon = line[sign] !== '=';
  if (!name) return sign + 1;
  const at = endOf(SPACE, line, sign + 1);
  const { value, end }: ValueAt =
    colon && isPlace(line, name, sign) ? { value: 'text', end: at } : readValue(line, at);
  pairs.push({ name, value, at });
  if (value === 'text') return colon ? at : endOf(WORD_VALUE, line, at);
  return value === 'unclear' ? endOf(TOKEN, line, end) : end;
}

export class PairScanner {
  readonly #objects = new ObjectReader();
  #beforeSource = false;
  /** Whether the last line was part of a traceback or a warning. */
  isInSource = false;

  /** Every search starts where the last one ended, which keeps the time linear. */
  scan(line: string): Pair[] {
    const pairs: Pair[] = [];
    const isSource = this.#beforeSource && line.startsWith('  ');
    this.#beforeSource = SOURCE_HEADING.test(line);
    this.isInSource = isSource || this.#beforeSource;
    if (this.isInSource) return pairs;

    let floor = this.#objects.resume(line, pairs);
    for (let sign = matchAt(SIGN, line, floor); sign; sign = matchAt(SIGN, line, floor)) {
      if (sign[0] === '{') floor = this.#objects.open(line, sign.index, pairs);
      else if (sign[0].length > 1) floor = sign.index + sign[0].length;
      else floor = readPair(line, floor, sign.index, pairs);
    }
    return pairs;
  }
}
