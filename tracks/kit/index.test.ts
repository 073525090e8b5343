import { expect, test } from 'vitest';
import * as kit from './index.ts';

test('the public names change only on purpose', () => {
  expect(Object.keys(kit).sort()).toEqual([
    'bySystem',
    'defineIdeas',
    'defineTrack',
    'drawSplits',
    'mlp_tiny',
    'randomStream',
    'readConfig',
    'train',
    'transformer_tiny',
  ]);
});
