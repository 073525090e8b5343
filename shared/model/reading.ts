// The rules by which a shard's stream of values, or of printed lines, becomes its metrics.
import * as z from 'zod';

/** Which of a metric's values counts. */
const reductionSchema = z.union([
  z.enum(['last', 'min', 'max']),
  z.strictObject({ mean_last: z.int().min(1).max(100_000) }),
]);

export const readingSchema = z.strictObject({
  /** By metric, a regular expression whose first group, or else whole match, is its value. */
  extract: z.record(z.string(), z.string()),
  reduce: z.record(z.string(), reductionSchema),
  /** A regular expression. A failed run whose output matches it has diverged. */
  divergedIf: z.string().optional(),
});

export type Reduction = z.infer<typeof reductionSchema>;
export type Reading = z.infer<typeof readingSchema>;
