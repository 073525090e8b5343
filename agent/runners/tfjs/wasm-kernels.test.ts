import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomStream } from '#shared/random';
import { loadWasm } from './wasm.ts';

// The stock kernels are kept under other names before the loader replaces them.
const require = createRequire(import.meta.url);
const core = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-wasm');
for (const name of ['BatchMatMul', 'Sum']) {
  core.registerKernel({ ...core.getKernel(name, 'wasm'), kernelName: `Stock${name}` });
}
const tf = await loadWasm();

const random = randomStream(0, 'kernels');
const filled = (shape) => tf.rand(shape, () => random.uniform(-1, 1));
const length = fc.integer({ min: 1, max: 19 });

function expectSameAsStock(name, makeInputs, attrs) {
  const buffers = tf.backend().numDataIds();
  tf.tidy(() => {
    const inputs = makeInputs();
    const ours = tf.engine().runKernel(name, inputs, attrs);
    const stock = tf.engine().runKernel(`Stock${name}`, inputs, attrs);
    expect(ours.shape).toEqual(stock.shape);
    expect(tf.max(tf.abs(tf.sub(ours, stock))).arraySync()).toBeLessThan(1e-5);
  });
  expect(tf.backend().numDataIds()).toBe(buffers);
}

test('matmul agrees with the stock kernel and frees its temporaries', () => {
  const stacks = fc.constantFrom(
    [[], []],
    [[1], [1]],
    [[3], [3]],
    [
      [2, 3],
      [2, 3],
    ],
    [[3], [1]],
    [[3], []],
  );
  const flag = fc.boolean();
  fc.assert(
    fc.property(
      stacks,
      length,
      length,
      length,
      flag,
      flag,
      (stack, rows, inner, columns, transposeA, transposeB) => {
        const a = [...stack[0], ...(transposeA ? [inner, rows] : [rows, inner])];
        const b = [...stack[1], ...(transposeB ? [columns, inner] : [inner, columns])];
        expectSameAsStock('BatchMatMul', () => ({ a: filled(a), b: filled(b) }), { transposeA, transposeB });
      },
    ),
    { numRuns: 300 },
  );
});

test('matmul still refuses shapes that do not fit', () => {
  expect(() => tf.matMul(filled([2, 3]), filled([4, 2]))).toThrow('inner shapes (3) and (4)');
});

test('sum agrees with the stock kernel', () => {
  const axes = fc.constantFrom(0, [0], 1, -2, [0, 1], null);
  fc.assert(
    fc.property(length, length, axes, fc.boolean(), (rows, columns, axis, keepDims) => {
      expectSameAsStock('Sum', () => ({ x: filled([rows, columns]) }), { axis, keepDims });
    }),
  );
});

test('a clone takes no new buffer, outlives its source, and frees the buffer last', () => {
  const buffers = tf.backend().numDataIds();
  const source = tf.tensor([1, 2, 3]);
  const clone = tf.clone(source);
  expect(tf.backend().numDataIds()).toBe(buffers + 1);
  source.dispose();
  expect(clone.arraySync()).toEqual([1, 2, 3]);
  clone.dispose();
  expect(tf.backend().numDataIds()).toBe(buffers);
});
