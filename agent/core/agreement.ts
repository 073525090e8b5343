// Whether two backends trained a track to the same numbers.
import type { Metrics } from '#shared/model/metrics';

/** The largest relative difference that counts as rounding. docs/backends.md has the measurements behind it. */
export const TOLERANCE = 1e-3;

/** Some metrics are zero but for rounding, so one smaller than this is measured against this. */
const FLOOR = 1e-2;

export interface Agreement {
  track: string;
  /** Infinite where a metric is missing or not a number. */
  worstRelative: number;
  agrees: boolean;
  problem?: string;
}

export function judgeAgreement(track: string, found: Metrics, wasm: Metrics): Agreement {
  let worst = { name: '', relative: 0 };
  for (const name of Object.keys({ ...wasm, ...found })) {
    const reference = wasm[name] ?? NaN;
    const ratio = Math.abs((found[name] ?? NaN) - reference) / Math.max(FLOOR, Math.abs(reference));
    const relative = Number.isNaN(ratio) ? Infinity : ratio;
    if (relative > worst.relative) worst = { name, relative };
  }
  const { name, relative: worstRelative } = worst;
  if (worstRelative <= TOLERANCE) return { track, worstRelative, agrees: true };
  const problem = `${name} is ${found[name] ?? 'missing'}, and ${wasm[name] ?? 'missing'} on wasm. Update the device's driver, and until they agree use --backend wasm.`;
  return { track, worstRelative, agrees: false, problem };
}
