// Reading a shard's log piece by piece. Positions count every byte that it printed, kept or not.
import { limits } from '../model/limits.ts';

/** A long log keeps this much of its head, a line that says what is missing, and as much of its tail. */
export const keptHalfOf = (mostBytes: number): number => (mostBytes - 100) >> 1;

export interface LogWindow {
  /** Where the piece lies among the bytes that are kept. */
  start: number;
  end: number;
  /** The position of its first byte. */
  position: number;
}

/** The piece at `from` or the first after it, or else the log's end. */
export function logWindow(keptBytes: number, printedBytes: number, from: number | undefined): LogWindow {
  const most = limits.view.logBytes;
  const half = keptHalfOf(limits.logBytes);
  const wanted = Math.min(from ?? Math.max(0, printedBytes - most), printedBytes);
  const hasGap = printedBytes > 2 * half;
  if (!hasGap || wanted < half)
    return { start: wanted, end: Math.min(wanted + most, hasGap ? half : keptBytes), position: wanted };
  const position = Math.max(wanted, printedBytes - half);
  const start = keptBytes - (printedBytes - position);
  return { start, end: Math.min(start + most, keptBytes), position };
}

/** How many of the bytes make whole UTF-8 characters, so that the rest can wait for the next piece. */
export function wholeCharacters(bytes: Uint8Array): number {
  const lead = bytes.findLastIndex((byte) => byte >> 6 !== 0b10);
  const needed = Math.clz32(~((bytes[lead] ?? 0) << 24));
  return needed <= 4 && bytes.length - lead < needed ? lead : bytes.length;
}
