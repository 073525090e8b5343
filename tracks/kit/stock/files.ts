// A user's own data, for a stock task.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { codeOf } from '#shared/errors';

export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(
      `Cannot read ${path} (${codeOf(error)}). Give a path inside the study's folder, and list it under "data".`,
    );
  }
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

const numberOf = (cell: string): number => (cell === '' ? Number.NaN : Number(cell));

/** A CSV or TSV file's rows, without any header. Columns that start with text, such as dates, are labels. */
export function readRows(path: string): { labels: string[]; numbers: number[] }[] {
  const text = readText(path);
  const delimiter =
    ['\t', ';', ',', ' '].find((each) => text.trim().split('\n', 1)[0]?.includes(each)) ?? ',';
  const options = { delimiter, trim: true, skip_empty_lines: true, info: true };
  let records: { record: string[]; info: { lines: number } }[];
  try {
    records = parse(text, options) as unknown as typeof records;
  } catch (error) {
    throw new Error(`${path} is not a table: ${(error as Error).message}.`);
  }
  const isNumeric =
    (records[1] ?? records[0])?.record.map(
      (cell) => !/[^\d\s.,+e-]|\d[-:]\d|^e$/i.test(cell) || /^[-+]?(nan|inf)/i.test(cell),
    ) ?? [];
  if (!isNumeric.includes(true))
    throw new Error(`${path} has no column of numbers. Give a CSV file with a row for each step or image.`);
  const hasHeader = records[0]?.record.some(
    (cell, column) => isNumeric[column] && Number.isNaN(numberOf(cell)),
  );
  return records.slice(hasHeader ? 1 : 0).map(({ record, info }) => {
    const cells = record.filter((_, column) => isNumeric[column]);
    const wrong = cells.find((cell) => !Number.isFinite(numberOf(cell)));
    if (wrong !== undefined)
      throw new Error(
        `${path}:${info.lines}: "${wrong}" is not a finite number. Correct it, and write decimals with a point.`,
      );
    return { labels: record.filter((_, column) => !isNumeric[column]), numbers: cells.map(numberOf) };
  });
}
