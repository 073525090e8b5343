// The kit's multilayer perceptron.
import { fanInUniform, linear } from './layers.ts';
import type { Model } from './model.ts';

const HIDDEN = 64;

/** Two hidden layers of 64 units with ReLU. */
export function mlp_tiny(sizes: {
  inputs: number;
  outputs: number;
}): Model<`${'weight' | 'bias'}${1 | 2 | 3}`> {
  const { inputs, outputs } = sizes;
  return {
    parameters: {
      weight1: fanInUniform(inputs, [inputs, HIDDEN]),
      bias1: fanInUniform(inputs, [HIDDEN]),
      weight2: fanInUniform(HIDDEN, [HIDDEN, HIDDEN]),
      bias2: fanInUniform(HIDDEN, [HIDDEN]),
      weight3: fanInUniform(HIDDEN, [HIDDEN, outputs]),
      bias3: fanInUniform(HIDDEN, [outputs]),
    },
    forward(tf, weights, x) {
      const first = tf.relu(linear(tf, x, weights.weight1, weights.bias1));
      const second = tf.relu(linear(tf, first, weights.weight2, weights.bias2));
      return linear(tf, second, weights.weight3, weights.bias3);
    },
  };
}
