// When an agent leaves by itself: once it is idle, or ahead of a deadline.
import { timing } from '#shared/model/limits';

export interface Lifetime {
  idleExitMs?: number;
  /** Since the epoch. */
  deadlineMs?: number;
  graceMs: number;
}

/** When to take no more shards, and when to give the rest back. A short life is still half spent on work. */
export function windDown(
  { deadlineMs = Infinity, graceMs }: Lifetime,
  nowMs: number,
): { drainAtMs: number; stopAtMs: number } {
  const leftMs = Math.max(0, deadlineMs - nowMs);
  const stopLeadMs = Math.min(graceMs + timing.farewellUploadMs + timing.deadlineMs.spare, leftMs / 3);
  const drainLeadMs = Math.min(stopLeadMs + timing.deadlineMs.draining, leftMs / 2);
  return { drainAtMs: deadlineMs - drainLeadMs, stopAtMs: deadlineMs - stopLeadMs };
}
