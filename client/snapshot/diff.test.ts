import { expect, it } from 'vitest';
import { boundPatch } from './diff.ts';

it('keeps a small change whole beside a vast one', () => {
  const model = 'diff --git a/model.py b/model.py\n-relu\n+silu\n';
  const { patch, truncated } = boundPatch(
    `diff --git a/a.ipynb b/a.ipynb\n${'+cell\n'.repeat(9000)}${model}`,
    500,
  );
  expect(patch.length).toBeLessThanOrEqual(500);
  expect(patch).toContain(`+cell\n${model}`);
  expect(truncated).toBe(true);
});
