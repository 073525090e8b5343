// The kinds of value that several keys of a study file share. Each message completes a sentence that starts with the key's name.
import * as z from 'zod';
import { limits } from '#shared/model/limits';
import { didYouMean } from '#shared/util/suggest';

/** A mapping whose unknown keys are answered with the nearest known one. */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
  example: string,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `is not a known key. ${didYouMean(String(issue.keys[0]), Object.keys(shape))}`
        : `must be a mapping, such as ${example}.`,
  });
}

export const name = z
  .string({
    error: (issue) => (issue.input === undefined ? 'is missing.' : 'must be a name. Put it in quotes.'),
  })
  .trim()
  .min(1, 'must not be empty.')
  .max(limits.nameLength, `must have at most ${limits.nameLength} characters.`);

export const goal = z.enum(['minimize', 'maximize'], 'must be minimize or maximize.');
