import { expect, it } from 'vitest';
import { memoryExhausted, outcomeOf, whyNoResult } from './outcome.ts';

it('takes NaN as a result', () => {
  expect(whyNoResult({ loss: Number.NaN }, ['loss'])).toBeUndefined();
});

it('names what was reported in place of a missing metric', () => {
  expect(whyNoResult({ val_loss: 1, acc: 2 }, ['val_los'])).toBe(
    'The run did not report "val_los". It reported "val_loss", "acc". Did you mean "val_loss"?',
  );
});

it('does not find a metric in the prototype', () => {
  expect(whyNoResult({}, ['constructor'])).toContain('did not report');
});

it('takes the tail of one name, and refuses the tail of several', () => {
  expect(whyNoResult({ 'val loss': 1 }, ['loss'])).toBeUndefined();
  expect(whyNoResult({ 'val loss': 1, 'train loss': 2 }, ['loss'])).toContain('"loss" is ambiguous');
});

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
