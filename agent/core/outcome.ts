// Decides whether what a run measured is a result, and words its failures.
import * as z from 'zod';
import { limits } from '#shared/model/limits';
import { type Metrics, matchingNames } from '#shared/model/metrics';
import { type Failure, type Outcome, outcomeSchema, type Result } from '#shared/model/shard';
import { didYouMean } from '#shared/util/suggest';
import { clip } from '#shared/util/text';

export function failure(
  reason: Failure['reason'],
  message: string,
  exhausted?: Failure['exhausted'],
): Failure {
  return {
    kind: 'failure',
    reason,
    message: clip(message, limits.failureTextLength),
    ...(exhausted && { exhausted }),
  };
}

const HOST_EXHAUSTED = /\bMemoryError\b|(cannot|can't) allocate memory|std::bad_alloc|heap out of memory/i;
const GPU_EXHAUSTED =
  /out[ _]?of[ _]?memory|OOM when allocating|_STATUS_ALLOC_FAILED|cudaErrorMemoryAllocation/i;

/** By the last words of PyTorch, TensorFlow, JAX, CUDA, Python or Node. */
export function memoryExhausted(lastWords: string): Failure['exhausted'] {
  if (HOST_EXHAUSTED.test(lastWords)) return 'host';
  return GPU_EXHAUSTED.test(lastWords) ? 'gpu' : undefined;
}

function whyUnreadable(metrics: Metrics, name: string): string | undefined {
  const quoted = (names: string[]): string => names.map((each) => `"${each}"`).join(', ');
  const matches = matchingNames(metrics, name);
  if (matches.length === 1) return undefined;
  if (matches.length > 1)
    return `"${name}" is ambiguous: the run reported ${quoted(matches)}. Name one of them in full.`;
  const reported = Object.keys(metrics);
  if (reported.length === 0) return `The run did not report "${name}", or any other metric.`;
  return `The run did not report "${name}". It reported ${clip(quoted(reported), 1000)}. ${didYouMean(name, reported)}`;
}

export const whyNoResult = (metrics: Metrics, needs: readonly string[]): string | undefined =>
  needs.map((name) => whyUnreadable(metrics, name)).find(Boolean);

export function outcomeOf(result: Result): Outcome {
  // The coordinator would close the link over an invalid result, and the outbox would send it again.
  const checked = outcomeSchema.safeParse(result);
  return checked.success
    ? checked.data
    : failure('error', `The run's result is not valid.\n${z.prettifyError(checked.error)}`);
}
