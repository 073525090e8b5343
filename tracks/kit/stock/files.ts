// A user's own data, for a stock task.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { decodeText, UNICODE } from '#shared/node/text-file';
import { codeOf, messageOf } from '#shared/util/errors';

export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(
      `Cannot read ${path} (${codeOf(error)}). Give a path inside the study's folder, and list it under "data".`,
    );
  }
  // Or one damaged byte would turn every accent of a UTF-8 corpus into two other characters.
  return decodeText(bytes, UNICODE);
}

const numberOf = (cell: string): number => (cell === '' ? Number.NaN : Number(cell));

interface Line {
  record: string[];
  info: { lines: number };
}

function linesOf(path: string): Line[] {
  const text = readText(path);
  const delimiter = ['\t', ';', ','].find((each) => text.trim().split('\n', 1)[0]?.includes(each));
  const options = { delimiter: delimiter ?? '\t', trim: true, skip_empty_lines: true, info: true };
  try {
    return parse(delimiter ? text : text.replace(/(?<=\S) +(?=\S)/g, '\t'), options) as unknown as Line[];
  } catch (error) {
    throw new Error(`${path} is not a table: ${messageOf(error)}.`);
  }
}

const looksNumeric = (cell: string): boolean =>
  !/[^\d\s.,+e-]|\d[-:]\d|^e$/i.test(cell) || /^[-+]?(nan|inf)$/i.test(cell);

const NAMES_THE_ROW = /^(|unnamed: 0|id|idx|index|row|step|t|time|timestamp|date|file|filename|path)$/i;
const LABEL = /^(label|class|target|y)$/i;

export interface Row {
  /** From the column that a header names so, or else the first. */
  label?: string;
  numbers: number[];
}

/** A table's rows, without any header, any column of text, or any that only names or counts the rows. */
export function readRows(path: string, { labelled = false } = {}): Row[] {
  const lines = linesOf(path);
  const [first = [], second = first] = lines.slice(0, 2).map(({ record }) => record);
  const header = first.some(
    (cell, column) => looksNumeric(second[column] ?? '') && Number.isNaN(numberOf(cell)),
  )
    ? first
    : undefined;
  const rows = lines.slice(header ? 1 : 0);
  const counts = (column: number): boolean =>
    first.length > 1 &&
    rows.length > 3 &&
    rows.every(({ record }, row) => Number(record[column]) === Number(rows[0]?.record[column]) + row);
  const kept = [...first.keys()].filter(
    (column) => !(header && NAMES_THE_ROW.test(header[column] ?? '')) && !(column === 0 && counts(0)),
  );
  const label = labelled ? (kept.find((column) => LABEL.test(header?.[column] ?? '')) ?? kept[0]) : undefined;
  const numeric = kept.filter((column) => column !== label && looksNumeric(second[column] ?? ''));
  if (numeric.length === 0)
    throw new Error(`${path} has no column of numbers. Give a CSV file with a row for each step or image.`);
  return rows.map(({ record, info }) => {
    const cells = numeric.map((column) => record[column] ?? '');
    const wrong = cells.find((cell) => !Number.isFinite(numberOf(cell)));
    if (wrong !== undefined)
      throw new Error(
        `${path}:${info.lines}: "${wrong}" is not a finite number. Correct it, and write decimals with a point.`,
      );
    return { label: record[label ?? -1], numbers: cells.map(numberOf) };
  });
}
