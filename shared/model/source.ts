// Where a system's code came from. None of it affects a result.
import * as z from 'zod';

export const sourceSchema = z.strictObject({
  /** As the study wrote it. Absent for the working tree. */
  ref: z.string().optional(),
  /** Null outside a repository. */
  commit: z.string().nullable(),
  /** The shipped files differ from that commit's. */
  dirty: z.boolean(),
});

export type Source = z.infer<typeof sourceSchema>;
