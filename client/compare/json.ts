// The JSON values in a text that may hold other lines too, such as a script's log.
import { InputError, messageOf } from '#shared/util/errors';

export interface JsonText {
  values: { line: number; value: unknown }[];
  /** The lines between or below the values that are not JSON. */
  otherLines: number[];
}

/** An object or a list of them, and not a log's `[INFO]` or a Python dict. */
const OPENING = /^\s*(\[\s*)?(\{\s*("|$)|\[\s*$)/;
const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const STRING_OR_BRACKET = new RegExp(`${STRING}|[[\\]{}]`, 'g');
const STRING_OR_NOT_FINITE = new RegExp(`${STRING}|-?(?:NaN|Infinity)`, 'g');

/** Python writes NaN and Infinity bare, which JSON does not allow. They become text. */
const quoteNotFinite = (text: string): string =>
  /NaN|Infinity/.test(text)
    ? text.replace(STRING_OR_NOT_FINITE, (token) => (token.startsWith('"') ? token : `"${token}"`))
    : text;

/** The index of the line on which the brackets opened at `start` close, or else of the last line. */
function closingLine(lines: readonly string[], start: number): number {
  let depth = 0;
  for (let index = start; index < lines.length; index++) {
    for (const token of lines[index]?.match(STRING_OR_BRACKET) ?? []) {
      if (token === '{' || token === '[') depth++;
      else if (token === '}' || token === ']') depth--;
    }
    if (depth <= 0) return index;
  }
  return lines.length - 1;
}

function parseValue(text: string, line: number): unknown {
  const json = quoteNotFinite(text.trimEnd()).replace(/,$/, '');
  try {
    return JSON.parse(json);
  } catch (error) {
    const [, cause = '', position] = /^(.*?)(?: in JSON at position (\d+).*)?$/s.exec(messageOf(error)) ?? [];
    const near = position ? line + json.slice(0, Number(position)).split('\n').length - 1 : line;
    const place = near === line ? '' : ` at line ${near}`;
    throw new InputError(
      `The JSON that starts on line ${line} is broken or cut short${place} (${cause}). Repair or remove it.`,
    );
  }
}

export function findJson(text: string): JsonText {
  const lines = text.split('\n');
  const found: JsonText = { values: [], otherLines: [] };
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (OPENING.test(line)) {
      const end = closingLine(lines, index);
      found.values.push({
        line: index + 1,
        value: parseValue(lines.slice(index, end + 1).join('\n'), index + 1),
      });
      index = end;
    } else if (found.values.length > 0 && !/^\s*(```)?\s*$/.test(line)) {
      found.otherLines.push(index + 1);
    }
  }
  return found;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
