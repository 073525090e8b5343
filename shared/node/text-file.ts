// Reads a text file however an editor or a spreadsheet saved it.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { MiB } from '../model/limits.ts';
import { codeOf, InputError, messageOf } from '../util/errors.ts';

/** How a zip archive (.xlsx, .ods) and an old Office file (.xls) begin. */
const WORKBOOK_SIGNATURES = ['504b0304', 'd0cf11e0'];

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

function readBytes(path: string, mostBytes: number): Buffer {
  try {
    if (statSync(path).size <= mostBytes) return readFileSync(path);
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' };
    throw new InputError(
      `Cannot read ${path}: ${causes[codeOf(error) ?? ''] ?? messageOf(error)}. Check the path.`,
    );
  }
  throw new InputError(
    `${path} is larger than the limit of ${mostBytes / MiB} MiB. Check that it is the right file.`,
  );
}

/** Without a byte-order mark, and with `\n` line ends. */
export function readTextFile(path: string, mostBytes: number): string {
  const bytes = readBytes(path, mostBytes);
  if (WORKBOOK_SIGNATURES.includes(bytes.toString('hex', 0, 4))) {
    throw new InputError(
      `${path} is a workbook or an archive, not text. Save the sheet as CSV, or unpack it.`,
    );
  }
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\0')) throw new InputError(`${path} is not a text file. Save it as plain text.`);
  return text.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
}
