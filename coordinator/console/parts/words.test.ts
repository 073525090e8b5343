import { expect, it } from 'vitest';
import { roughly } from './words.ts';

it('rounds the time left', () => {
  expect([0, 23, 58, 3590, 5400, 300_000].map(roughly)).toEqual([
    '1 s',
    '25 s',
    '1 min',
    '1 h',
    '1 h 30 min',
    '3 days',
  ]);
});
