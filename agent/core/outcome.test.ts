import { expect, it } from 'vitest';
import { outcomeOf } from './outcome.ts';

const judge = (metrics, needs) =>
  outcomeOf({ kind: 'result', metrics, seconds: 1, curves: {}, runtime: {} }, needs, 'last line');

it('takes NaN as a result', () => {
  expect(judge({ loss: Number.NaN }, ['loss']).kind).toBe('result');
});

it('names what was reported in place of a missing metric, with the last output', () => {
  expect(judge({ val_loss: 1, acc: 2 }, ['val_los']).message).toBe(
    'The run did not report "val_los". It reported "val_loss", "acc". Did you mean "val_loss"?\nIts last output:\nlast line',
  );
});

it('does not find a metric in the prototype', () => {
  expect(judge({}, ['constructor']).kind).toBe('failure');
});

it('takes the tail of one name, and refuses the tail of several', () => {
  expect(judge({ 'val loss': 1 }, ['loss']).kind).toBe('result');
  expect(judge({ 'val loss': 1, 'train loss': 2 }, ['loss']).message).toContain('"loss" is ambiguous');
});

it('fails a result that the coordinator would refuse', () => {
  const metrics = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`m${index}`, 0]));
  expect(judge(metrics, ['m0']).message).toContain('too many metrics');
});
