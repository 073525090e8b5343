// The keys `derive` and `guards`.
import * as z from 'zod';
import { goal, mapping, name } from './schema-parts.ts';

const target = z.number('must be a number, such as 3.28.');

export const AT = 'must be a step, such as 1000, or a time, such as 90s or 5m.';

export const derivation = mapping(
  {
    first: name.optional().describe('How long this metric takes to get below or above a target.'),
    below: target.optional().describe('The target of "first". Touching it is enough.'),
    above: target.optional().describe('The target of "first". Touching it is enough.'),
    in: z
      .enum(['steps', 'seconds'], 'must be steps or seconds.')
      .optional()
      .describe('What "first", or a number under "at", counts. Default: steps.'),
    value: name.optional().describe('This metric\'s value "at" a step or a time, or "at_best" of another.'),
    at: z
      .union([z.number().min(0, AT), z.string()], AT)
      .optional()
      .describe('A step, such as 1000, or a time, such as 5m.'),
    at_best: name.optional().describe('The metric whose best value picks the step.'),
    goal: goal.optional().describe("Of at_best's metric. Needed unless its name settles it."),
  },
  '{ first: val_loss, below: 3.28 } or { value: test_acc, at_best: val_acc }',
);

export type DerivationKeys = z.infer<typeof derivation>;

const WITHIN = 'must be a number or a percentage, and not negative, such as 0.01 or 5%.';

export const guard = mapping(
  {
    metric: name,
    within: z
      .union([z.number().min(0, WITHIN), z.string().regex(/^\d*\.?\d+\s*%$/, WITHIN)], {
        error: ({ input }) =>
          input == null ? 'is missing. Say how much worse it may get, such as "within: 5%".' : WITHIN,
      })
      .describe("How much worse it may get. A percentage is of the baseline's mean."),
    goal: goal.optional().describe("Needed unless the metric's name settles it."),
  },
  '{ metric: latency_ms, within: 5% }',
);
