import { setTimeout as sleep } from 'node:timers/promises';
import { retryDelayMs, UnreachableError } from './dial.ts';

export interface Patience {
  /** Called once for each outage. */
  onOutage?(error: Error): void;
  signal?: AbortSignal;
}

/** Repeats the work for as long as the coordinator is away. */
export async function throughOutages<Answer>(
  work: () => Promise<Answer>,
  { onOutage, signal }: Patience,
): Promise<Answer> {
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof UnreachableError)) throw error;
      if (failures === 0) onOutage?.(error);
      await sleep(retryDelayMs(failures), undefined, { signal }).catch(() => {});
    }
  }
}
