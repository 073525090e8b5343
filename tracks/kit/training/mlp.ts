// The kit's multilayer perceptron.
import { type Activation, fanInUniform, linear, relu } from './layers.ts';
import type { Model } from './model.ts';

const HIDDEN = 64;

/** Two hidden layers of 64 units. */
export function mlp_tiny(sizes: {
  inputs: number;
  outputs: number;
  /** Default: ReLU. */
  activation?: Activation;
}): Model<`${'weight' | 'bias'}${1 | 2 | 3}`> {
  const { inputs, outputs, activation = relu } = sizes;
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
      const first = activation(tf, linear(tf, x, weights.weight1, weights.bias1));
      const second = activation(tf, linear(tf, first, weights.weight2, weights.bias2));
      return linear(tf, second, weights.weight3, weights.bias3);
    },
  };
}
