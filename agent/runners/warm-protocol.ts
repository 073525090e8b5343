// How an agent talks to a warm process: JSON lines, on descriptors that a user's prints never touch.
// Numbers that JSON lacks travel as the text NaN, Infinity or -Infinity.

export const REQUEST_FD = 3;
export const REPLY_FD = 4;

export interface Request {
  system: string;
  /** JSON text, in which a float is still a float. */
  config: string;
  seed: number;
}

type EncodedMetrics = Record<string, number | string>;

/** `ready` comes once. Then each request gets any number of `progress`, and one `result` or `error`. */
export type Reply =
  | { type: 'ready'; runtime: Record<string, string> }
  | { type: 'progress'; step: number; fraction?: number; metrics: EncodedMetrics }
  | { type: 'result'; metrics: EncodedMetrics }
  | { type: 'error'; message: string };
