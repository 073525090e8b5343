// The rules by which what a run printed, wrote and returned becomes its metrics. They never affect the run itself.
import * as z from 'zod';

/** Which of a metric's values counts. */
const reductionSchema = z.union([
  z.enum(['last', 'min', 'max']),
  z.strictObject({ mean_last: z.int().min(1).max(100_000) }),
]);

/** A metric that is worked out from every value of the metric `of`. */
const derivationSchema = z.discriminatedUnion('kind', [
  /** How long `of` took to reach the target. Touching it is enough. */
  z.strictObject({
    kind: z.literal('first'),
    of: z.string(),
    side: z.enum(['below', 'above']),
    target: z.number(),
    unit: z.enum(['steps', 'seconds']),
  }),
  /** Its value where the metric `by` was best. */
  z.strictObject({
    kind: z.literal('atBest'),
    of: z.string(),
    by: z.string(),
    goal: z.enum(['minimize', 'maximize']),
  }),
  /** Its last value up to that step or time. */
  z.strictObject({
    kind: z.literal('at'),
    of: z.string(),
    at: z.number(),
    unit: z.enum(['steps', 'seconds']),
  }),
]);

export const readingSchema = z.strictObject({
  /** By metric, a regular expression whose first group, or else whole match, is its value. */
  extract: z.record(z.string(), z.string()),
  reduce: z.record(z.string(), reductionSchema),
  /** A regular expression. A run whose output matches it has diverged. */
  divergedIf: z.string().optional(),
  derive: z.record(z.string(), derivationSchema).optional(),
  /** Patterns of the files and folders, among those that a run writes, that hold its metrics. */
  metricsFrom: z.array(z.string()).min(1).optional(),
});

export type Reduction = z.infer<typeof reductionSchema>;
export type Derivation = z.infer<typeof derivationSchema>;
export type Reading = z.infer<typeof readingSchema>;

export const DEFAULT_READING: Reading = { extract: {}, reduce: {} };

/** The value of a derived metric whose target, step or time a healthy run never came to. A diverged run's is NaN. */
export const NOT_REACHED = Infinity;

/** How long a run took, as a metric, unless the run reports one of that name. */
export const SECONDS = 'seconds';

/** Whether the metric depends on pairgrid's own clock. */
export function isClocked({ derive = {} }: Reading, metric: string): boolean {
  const derivation = Object.hasOwn(derive, metric) ? derive[metric] : undefined;
  return derivation ? 'unit' in derivation && derivation.unit === 'seconds' : metric === SECONDS;
}
