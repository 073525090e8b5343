// A user's regular expression can backtrack for hours, which would stop a process's heartbeats.
import { createContext, Script } from 'node:vm';
import { timing } from '../model/limits.ts';

export class SlowPattern extends Error {}

const call = new Script('work()');
let context: { work?: () => unknown } | undefined;

export function matchInTime<Matched>(work: () => Matched): Matched {
  context ??= createContext({});
  context.work = work;
  try {
    return call.runInContext(context, { timeout: timing.patternMs });
  } catch (error) {
    // The time-out's error comes from the other context, so it is no `instanceof Error` here.
    if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new SlowPattern(
      'An expression in "extract" or "diverged_if" is too slow on this output. Remove nested repeats such as (a+)+.',
    );
  }
}
