import { expect, test } from 'vitest';
import { loadWasm } from './wasm.ts';

const tf = await loadWasm();
const point = [0.3, -0.8, 1.1, 0.6, -0.4, 1.7];
const other = tf.tensor([0.5, 1.5, -1, 2, 0.7, -0.2], [2, 3]);
const stack = (x) => tf.reshape(tf.concat([x, tf.square(x)]), [2, 2, 3]);

// Between them, these use each way in which a gradient's file imports its helpers, and each kernel shortcut.
test.each(
  Object.entries({
    'a shared helper (max)': (x) => tf.max(x, 1),
    'a namespace (broadcast division)': (x) => tf.div(other, tf.slice(x, [0, 0], [1, 3])),
    'the engine (elu)': (x) => tf.elu(x),
    'constants (selu)': (x) => tf.selu(x),
    'axis helpers (mean, cumsum)': (x) => tf.mean(tf.cumsum(x, 1), 0),
    'a bias': (x) => tf.add(other, tf.sum(x, 0)),
    'a clone': (x) => tf.mul(tf.clone(x), x),
    'a slice and a concat': (x) => tf.concat([tf.slice(x, [0, 1]), tf.square(x)], 1),
    'a swap of heads': (x) =>
      tf.mul(tf.transpose(tf.reshape(stack(x), [1, 2, 3, 2]), [0, 2, 1, 3]), [[1], [-2]]),
    'a product with a vector': (x) => tf.matMul(tf.slice(x, [0, 0], [1, 3]), x, false, true),
    'a product of whole tiles': (x) => tf.matMul(tf.tile(x, [2, 3]), tf.tile(tf.sin(x), [4, 3]), false, true),
    'a product': (x) => tf.matMul(x, tf.transpose(x)),
    'a product, left transposed': (x) => tf.matMul(x, tf.add(x, other), true, false),
    'a stack of products, right transposed': (x) => tf.matMul(stack(x), tf.sin(stack(x)), false, true),
  }),
)('the gradient through %s matches finite differences', (_, operation) => {
  const loss = (x) => tf.sum(tf.sin(tf.mul(operation(x), 0.3)));
  const lossAt = (index, step) => loss(tf.tensor(point.with(index, point[index] + step), [2, 3])).arraySync();

  const gradient = tf
    .grad(loss)(tf.tensor(point, [2, 3]))
    .dataSync();

  point.forEach((_, index) => {
    expect(gradient[index]).toBeCloseTo((lossAt(index, 0.002) - lossAt(index, -0.002)) / 0.004, 2);
  });
});

test('a gradient that wasm gets wrong is refused', () => {
  const pooled = (x) => tf.sum(tf.maxPool(x, 2, 2, 'valid'));
  expect(() => tf.grad(pooled)(tf.ones([2, 2, 1]))).toThrow('gradient function not found for MaxPool');
});
