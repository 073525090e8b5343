import { expect, it } from 'vitest';
import { howToUse } from './rereading.ts';

it.each([
  ['rules-needs', undefined, 'as it is'],
  ['other-needs', 'transcript', 'read again'],
  ['rules-other', 'transcript', 'read again'],
  // Its doubts, and whether it blew up, were worked out for another metric.
  ['rules-other', 'log', undefined],
  ['rules', 'log', 'read again'],
  ['rules', undefined, 'as it is'],
  ['other', 'log', undefined],
])('uses a result that was read as %s and kept its %s: %s', (reading, kept, use) => {
  expect(howToUse({ reading, kept }, 'rules-needs')).toBe(use);
});
