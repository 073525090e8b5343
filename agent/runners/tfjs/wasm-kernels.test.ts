import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomStream } from '#shared/util/random';
import { loadWasm } from './wasm.ts';

// The stock kernels are kept under other names before the loader replaces them.
const require = createRequire(import.meta.url);
const core = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-wasm');
for (const name of ['BatchMatMul', 'Concat', 'Slice', 'Sum', 'Transpose']) {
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

test('slice, concat and the swap of heads agree with the stock kernels', () => {
  const few = fc.nat(5);
  fc.assert(
    fc.property(length, length, few, few, few, (rows, columns, top, left, right) => {
      const x = () => ({ x: filled([top + rows, left + columns + right]) });
      expectSameAsStock('Slice', x, { begin: [top, left], size: [rows, columns] });
      expectSameAsStock('Slice', x, { begin: [top, left], size: undefined });
      expectSameAsStock('Concat', () => [columns, left, right].map((width) => filled([rows, width])), {
        axis: 1,
      });
      expectSameAsStock('Transpose', () => ({ x: filled([top + 1, rows, left + 1, columns]) }), {
        perm: [0, 2, 1, 3],
      });
    }),
  );
});

test('they write nowhere else, after the heap has grown too, and pass NaN on', () => {
  tf.tidy(() => {
    const neighbours = Array.from({ length: 20 }, () => tf.fill([7], 3));
    const large = tf.ones([3001, 3001]);
    expect(new Set(tf.matMul(tf.ones([5, 3001]), large, false, true).dataSync())).toEqual(new Set([3001]));
    expect(new Set(tf.concat(neighbours).dataSync())).toEqual(new Set([3]));
    expect(tf.matMul([[0], [1]], [[Number.NaN, 2]]).arraySync()).toEqual([
      [Number.NaN, 0],
      [Number.NaN, 2],
    ]);
  });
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
