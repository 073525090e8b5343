// A shard's code: everything but its system, config and seed that can change its result.
import { z } from 'zod';

export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/);

const builtinCodeSchema = z.strictObject({
  kind: z.literal('builtin'),
  track: z.string(),
  /** Of the built-in tracks and the kit. An agent runs its own copy, so the two must match. */
  digest: hashSchema,
});

export const codeSchema = z.discriminatedUnion('kind', [builtinCodeSchema]);

export type Code = z.infer<typeof codeSchema>;

export const codeKinds = ['builtin'] as const satisfies Code['kind'][];
