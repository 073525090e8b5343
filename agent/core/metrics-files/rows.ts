// Makes records of the named cells of a table's rows, or of JSON objects.
import type { Metrics } from '#shared/model/metrics';
import { isName } from '#shared/reading/printed/names';
import { countAt } from '#shared/reading/printed/steps';
import { parseValue, type Value } from '#shared/reading/printed/values';
import { clip } from '#shared/util/text';
import { Damage, type FileRecord } from './parser.ts';

export type Row = [name: string, cell: unknown][];

/** The first of these that a row has is its step. */
const COUNTERS = [
  '(?:global|total|num|env|train)[_ ]?(?:time)?steps?',
  '_?(?:time)?steps?',
  'it(?:r|er|erations?)?|iter_num|updates?',
  'epochs?|episode|round|generation',
].map((words) => new RegExp(`^(?:(?:train|trainer|time|charts)[ /])?(?:${words})$`, 'i'));
const EPOCH = COUNTERS.length - 1;
const WALL_TIME = /^(?:_?timestamp|wall[_ ]?time)$/i;
const NAME = /^(?:name|metric(?:[_ ]name)?|tag|key|variable)$/i;
const VALUE = /^(?:(?:metric[_ ])?value)$/i;
const SPLIT = /^(?:train(?:ing)?|val(?:id(?:ation)?)?|dev|eval(?:uation)?|test(?:ing)?)$/i;
const BLANK = /^(?:|#?n\/?a|<na>|none|null|nil|-+|—)$/i;
const PLAIN = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/;
const DECIMAL_COMMA = /^[-+]?\d+,\d+(?:e[-+]?\d+)?%?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;

export const isCounterColumn = (name: string): boolean => COUNTERS.some((counter) => counter.test(name));

export const valueOfText = (text: string): Value =>
  PLAIN.test(text) ? Number(text) : parseValue(DECIMAL_COMMA.test(text) ? text.replace(',', '.') : text);

/** A long table's `name` and `value` cells become one. */
function widened(row: Row): Row {
  const value = row.find(([name]) => VALUE.test(name));
  const names = value ? row.filter(([name, cell]) => NAME.test(name) && typeof cell === 'string') : [];
  // Beside a `metric`, a `name` is the run's.
  const name = names.find(([column]) => /^metric/i.test(column)) ?? names[0];
  if (!name) return row;
  return [...row.filter((cell) => cell !== name && cell !== value), [String(name[1]), value?.[1]]];
}

export class RowReader {
  readonly #prefix: string;
  /** The names that have held a number, and for each its place among the counters, or -1. */
  readonly #ranks = new Map<string, number>();
  #hasDecimalCommas = false;
  #last: { count: number; epoch: number | undefined } | undefined;
  #earlierSteps = 0;

  constructor(prefix = '') {
    this.#prefix = prefix;
  }

  /** Throws where a number is unclear or garbled, since the one before it would otherwise pass for the last. */
  #numberIn(name: string, cell: unknown, place: string): number | undefined {
    if (typeof cell !== 'string') return typeof cell === 'number' ? cell : undefined;
    if (PLAIN.test(cell)) return Number(cell);
    if (BLANK.test(cell)) return undefined;
    const isUnclear = THOUSANDS.test(cell) && !this.#hasDecimalCommas;
    const value = (isCounterColumn(name) ? countAt(cell, 0) : undefined) ?? valueOfText(cell);
    if (typeof value === 'number' && !isUnclear) return value;
    if (!isUnclear && !this.#ranks.has(name)) return undefined;
    throw new Damage(`${place} has "${clip(cell, 40)}" for ${name}, which is not clearly one number`);
  }

  /** Steps that start again in each epoch are counted on, and a row with only its epoch keeps the latest step. */
  #stepOf(counts: (number | undefined)[]): number | undefined {
    const [count, epoch, last] = [counts.slice(0, EPOCH).find(Number.isFinite), counts[EPOCH], this.#last];
    if (count === undefined) return last ? this.#earlierSteps + last.count : epoch;
    if (last && count < last.count && (epoch ?? -1) > (last.epoch ?? Infinity))
      this.#earlierSteps += last.count + (count === 0 ? 1 : 0);
    this.#last = { count, epoch };
    return this.#earlierSteps + count;
  }

  /** Gives no record for a row with no number. `place` says where the row is, and `index` is its step if it has no other. */
  *read(cells: Row, place: string, index?: number): Iterable<FileRecord> {
    const row = widened(cells);
    const texts = row.flatMap(([, cell]) => (typeof cell === 'string' && !PLAIN.test(cell) ? cell : []));
    this.#hasDecimalCommas ||= texts.some((text) => DECIMAL_COMMA.test(text) && !THOUSANDS.test(text));
    // Training and validation rows would otherwise be one series.
    const split = texts.find((text) => SPLIT.test(text));
    const values: Metrics = {};
    const counts: number[] = [];
    let wallTime: number | undefined;
    for (const [name, cell] of row) {
      const number = this.#ranks.has(name) || isName(name) ? this.#numberIn(name, cell, place) : undefined;
      if (number === undefined) continue;
      const rank = this.#ranks.get(name) ?? COUNTERS.findIndex((counter) => counter.test(name));
      this.#ranks.set(name, rank);
      if (rank >= 0 && Number.isFinite(number)) counts[rank] ??= number;
      if (WALL_TIME.test(name)) wallTime = number;
      values[`${this.#prefix}${split && rank < 0 ? `${split} ` : ''}${name}`] = number;
    }
    if (Object.keys(values).length > 0) yield { values, step: this.#stepOf(counts) ?? index, wallTime };
  }
}

const PREDICTION = /^(?:y_?)?(?:pred(?:s|icted|ictions?)?(?:_\w+)?|logits?|true|hat|prompt|bbox|input_ids)$/i;
const EXAMPLE =
  /^(?:(?:\w+_)?id|idx|index|labels?|targets?|text|input|output|question|answer|image|file_?name|path)$/i;

/** Whether rows with these names are the examples of a data set, or predictions for them. */
export const areExamples = (names: readonly string[]): boolean =>
  !names.some(isCounterColumn) &&
  (names.some((name) => PREDICTION.test(name) && !/loss|err|acc|time/i.test(name)) ||
    (names.filter((name) => EXAMPLE.test(name)).length > 1 && !names.some((name) => /loss|acc/i.test(name))));
