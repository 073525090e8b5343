// Where a system's code came from. None of it affects a result.
import * as z from 'zod';

const changedFileSchema = z.strictObject({
  path: z.string(),
  status: z.enum(['added', 'removed', 'modified']),
  /** Lines. Null for a binary file. */
  added: z.int().nullable(),
  removed: z.int().nullable(),
});

/** From the baseline's snapshot to a system's own. */
const diffSchema = z.strictObject({
  files: z.array(changedFileSchema),
  /** Changed files that are left out of `files`, but not of the two totals. */
  omitted: z.int(),
  added: z.int(),
  removed: z.int(),
  patch: z.string(),
  /** The patch lacks some of the changes. */
  truncated: z.boolean(),
});

export const sourceSchema = z.strictObject({
  /** As the study wrote it. Absent for the working tree. */
  ref: z.string().optional(),
  /** Null outside a repository. */
  commit: z.string().nullable(),
  /** The shipped files differ from that commit's. */
  dirty: z.boolean(),
  /** Only for an idea, in a study that uses `git`. */
  diff: diffSchema.optional(),
});

export type ChangedFile = z.infer<typeof changedFileSchema>;
export type Diff = z.infer<typeof diffSchema>;
export type Source = z.infer<typeof sourceSchema>;
