// The pieces that the kit's models share.
import type { Parameter } from './model.ts';
import type { Tensor, Tf } from './tf.ts';

/** Uniform within ±1/√fanIn, which is how PyTorch starts a linear layer's weights and biases. */
export function fanInUniform(fanIn: number, shape: readonly number[]): Parameter {
  const bound = 1 / Math.sqrt(fanIn);
  return { shape, init: (random) => random.uniform(-bound, bound) };
}

/** x·weight + bias, for x of rank 2: tfjs has no gradient for a matmul that broadcasts. */
export function linear(tf: Tf, x: Tensor, weight: Tensor, bias: Tensor): Tensor {
  return tf.add(tf.matMul(x, weight), bias);
}

export type Activation = (tf: Tf, x: Tensor) => Tensor;

export const relu: Activation = (tf, x) => tf.relu(x);
