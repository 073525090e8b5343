// Reads objects as JSON, Python and Node print them, on one line or indented over several.
import { isName } from './names.ts';
import { matchAt, type Pair, parseValue } from './values.ts';

const KEY = /(?:"((?:[^"\\]|\\.){0,1000})"|'((?:[^'\\]|\\.){0,1000})'|([\w$]{1,200}))\s*:\s*/y;
const SEPARATORS = /[\s,]*/y;
const DEEPEST = 32;

function keyOf([, double, single, bare]: RegExpExecArray): string {
  const key = double ?? single ?? bare ?? '';
  if (!key.includes('\\')) return key;
  return key.replace(/\\u([\da-f]{4})|\\(.)/gi, (_, code?: string, character = '') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : character,
  );
}

function skipSeparators(line: string, at: number): number {
  matchAt(SEPARATORS, line, at);
  return SEPARATORS.lastIndex;
}

function closingQuote(line: string, opening: number): number {
  let index = opening + 1;
  while (index < line.length && line[index] !== line[opening]) index += line[index] === '\\' ? 2 : 1;
  return index;
}

/** A nested key is named by its path, joined with spaces so that its tail can stand for it. */
export class ObjectReader {
  /** What goes before a key's name, for each object that is open. */
  #prefixes: string[] = [];
  /** The brackets that are open in a value which is being passed over. */
  #brackets = 0;

  /** Reads from a `{`, and returns where the object ends or stops making sense. */
  open(line: string, brace: number, pairs: Pair[]): number {
    this.#prefixes = [''];
    this.#brackets = 0;
    return this.#readEntries(line, brace + 1, pairs);
  }

  /** Reads on in an object that the line before left open, if this line continues it. */
  resume(line: string, pairs: Pair[]): number {
    if (this.#prefixes.length === 0) return 0;
    if (!/^[\s"'}]/.test(line)) return this.#abandon(0);
    return this.#readEntries(line, this.#brackets > 0 ? this.#passValue(line, 0) : 0, pairs);
  }

  #readEntries(line: string, from: number, pairs: Pair[]): number {
    let at = from;
    while (this.#prefixes.length > 0) {
      at = skipSeparators(line, at);
      if (at >= line.length) break;
      if (line[at] === '}') {
        this.#prefixes.pop();
        at++;
        continue;
      }
      const key = matchAt(KEY, line, at);
      if (!key) return this.#abandon(at);
      const name = `${this.#prefixes.at(-1)}${keyOf(key)}`;
      const start = KEY.lastIndex;
      const nested = line[start] === '{' && this.#prefixes.length < DEEPEST;
      at = nested ? start + 1 : this.#passValue(line, start);
      if (nested) this.#prefixes.push(`${name} `);
      if (!isName(name)) continue;
      // A number that a comma splits, as in `0,12`, must not be read up to the comma.
      const split = /^\d,\d$/.test(line.slice(at - 1, at + 2));
      pairs.push({ name, value: split ? 'unclear' : parseValue(line.slice(start, at)), at: start });
    }
    return at;
  }

  /** Returns the place of the comma or brace that ends a value, or else the end of the line. */
  #passValue(line: string, from: number): number {
    for (let index = from; index < line.length; index++) {
      const character = line.charAt(index);
      if (character === '"' || character === "'") index = closingQuote(line, index);
      else if (this.#brackets === 0 && (character === ',' || character === '}')) return index;
      else if ('([{'.includes(character)) this.#brackets++;
      else if (')]}'.includes(character) && this.#brackets > 0) this.#brackets--;
    }
    return line.length;
  }

  #abandon(at: number): number {
    this.#prefixes = [];
    return at;
  }
}
