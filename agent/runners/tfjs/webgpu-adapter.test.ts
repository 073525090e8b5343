import { expect, test } from 'vitest';
import { describeAdapter } from './webgpu-adapter.ts';

test.each([
  [{ device: 'nvidia-geforce-rtx-4080' }, true],
  [{ device: 'apple-m1-max' }, true],
  [{ device: 'microsoft-basic-render-driver' }, false],
  [{ architecture: 'swiftshader' }, false],
  [{ description: 'llvmpipe: Mesa 26.2.3' }, false],
  [{ device: 'unheard-of', isFallbackAdapter: true }, false],
])('%o is a GPU: %s', (info, isGpu) => {
  expect(describeAdapter({ vendor: '', architecture: '', device: '', description: '', ...info }).isGpu).toBe(
    isGpu,
  );
});
