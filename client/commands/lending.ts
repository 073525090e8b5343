// What `agent` and `run` share: from their flags to the machine and the terms that they lend.

import type { Hardware, Python, Terms } from '#agent/machine';
import { type Machine, threadsPerSlot } from '#agent/machine';
import type { BackendName } from '#shared/model/backends';
import { labelsSchema } from '#shared/model/devices';
import { limits, timing } from '#shared/model/limits';
import { InputError } from '#shared/util/errors';
import { parseBytes } from '#shared/util/size';
import { durationFlagMs } from './usage.ts';

export interface LendingFlags {
  slots?: number;
  slotsPerGpu?: number;
  python?: string;
  backend: BackendName | 'auto';
  gpus?: string;
  dedicated?: boolean;
  label?: string[];
  grace?: string;
  cacheSize?: string;
  nice: number;
}

/** The flags that need no look at the machine, checked. */
export interface Lending extends Omit<Terms, 'slots'> {
  slots?: number;
  graceMs: number;
  cacheBytes: number;
  dedicated?: boolean;
}

export function readLending({
  slots,
  slotsPerGpu,
  dedicated,
  label = [],
  grace,
  cacheSize,
}: LendingFlags): Lending {
  const labels = label.flatMap((list) => list.split(',')).map((each) => each.trim());
  if (!labelsSchema.safeParse(labels).success)
    throw new InputError(
      `--label takes up to ${limits.labels} names of 1 to ${limits.nameLength} characters.`,
    );
  const cacheBytes = cacheSize === undefined ? limits.cacheBytes : parseBytes(cacheSize);
  if (Number.isNaN(cacheBytes))
    throw new InputError(`--cache-size needs a size with its unit, such as 20GiB, but got "${cacheSize}".`);
  const graceMs = grace === undefined ? timing.graceMs : durationFlagMs('--grace', grace);
  return { slots, slotsPerGpu, labels, graceMs, cacheBytes, dedicated };
}

/** By default a slot per core, or as many as it takes to fill the GPUs. */
export function termsOf({ slots, slotsPerGpu, labels }: Lending, cores: number, gpuCount: number): Terms {
  const enough = Math.min(Math.max(cores, gpuCount * (slotsPerGpu ?? 1)), limits.slotsPerAgent);
  return { slots: slots ?? enough, slotsPerGpu, labels };
}

export const machineOf = (
  { graceMs }: Lending,
  hardware: Hardware,
  python: Python | undefined,
  slots: number,
): Machine => ({
  ...hardware,
  python,
  graceMs,
  threads: threadsPerSlot(slots),
});
