import { expect, test } from 'vitest';
import { judgeAgreement } from './agreement.ts';

test.each([
  ['rounding', { loss: 0.50001 }, { loss: 0.5 }, true],
  ['two kinds of zero', { loss: 6e-8 }, { loss: 2e-7 }, true],
  ['a difference of 0.2%', { loss: 0.501 }, { loss: 0.5 }, false],
  ['NaN on both', { loss: NaN }, { loss: NaN }, false],
  ['a missing metric', {}, { loss: 0.5 }, false],
])('%s', (_, found, wasm, agrees) => {
  expect(judgeAgreement('track', found, wasm).agrees).toBe(agrees);
});
