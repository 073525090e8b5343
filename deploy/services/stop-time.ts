import { timing } from '#shared/model/limits';

const SPARE_MS = 10_000;

/** How long a supervisor must wait after SIGTERM: shards save their checkpoints, and the agent uploads them. */
export const stopSeconds = (graceMs: number): number =>
  Math.ceil((graceMs + timing.farewellUploadMs + SPARE_MS) / 1000);
