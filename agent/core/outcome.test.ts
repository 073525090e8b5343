import { expect, it } from 'vitest';
import { memoryExhausted, outcomeOf } from './outcome.ts';

it('fails a result that the coordinator would refuse', () => {
  const metrics = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`m${index}`, 0]));
  expect(outcomeOf({ kind: 'result', metrics, seconds: 1, curves: {}, runtime: {} }).message).toContain(
    'too many metrics',
  );
});

it.each([
  ['torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB', 'gpu'],
  ['ResourceExhaustedError: OOM when allocating tensor with shape[8192,8192]', 'gpu'],
  ['RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED', 'gpu'],
  ["RuntimeError: DefaultCPUAllocator: can't allocate memory", 'host'],
  ['FATAL ERROR: Allocation failed - JavaScript heap out of memory', 'host'],
  ['MemoryError', 'host'],
  ['ValueError: no room in the replay memory', undefined],
])('knows which memory "%s" is short of', (words, memory) => expect(memoryExhausted(words)).toBe(memory));
