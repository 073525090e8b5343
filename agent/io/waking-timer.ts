const LONGEST_TICK_MS = 500;

/** Calls back after `ms` of this process being awake, so that a suspended job does not time out. Returns a cancel. */
export function afterWakingMs(ms: number, callback: () => void): () => void {
  const tickMs = Math.min(LONGEST_TICK_MS, ms / 4);
  let awakeMs = 0;
  let lastMs = performance.now();
  const timer = setInterval(() => {
    const nowMs = performance.now();
    awakeMs += Math.min(nowMs - lastMs, 2 * tickMs);
    lastMs = nowMs;
    if (awakeMs < ms) return;
    clearInterval(timer);
    callback();
  }, tickMs);
  return () => clearInterval(timer);
}
