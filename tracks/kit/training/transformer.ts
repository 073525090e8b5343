// The kit's transformer: a pre-norm encoder that reads its output from the last token.
import { type Activation, fanInUniform, linear, relu } from './layers.ts';
import type { Model, Parameter } from './model.ts';
import type { Tensor, Tf } from './tf.ts';

const WIDTH = 32;
const HEADS = 2;
const HEAD_WIDTH = WIDTH / HEADS;
const FEED_FORWARD = 64;
const NORM_EPSILON = 1e-5;

type Block = 'block1' | 'block2';
type Linear = 'embed' | 'head' | `${Block}.${'query' | 'key' | 'value' | 'merge' | 'expand' | 'contract'}`;
type Norm = 'norm' | `${Block}.${'norm1' | 'norm2'}`;
type Pair<Layer extends string> = `${Layer}.${'weight' | 'bias'}`;
type Name = 'position' | Pair<Linear | Norm>;

/**
 * Width 32, 2 blocks, 2 heads and a feed-forward of 64 (ReLU unless told otherwise), with learned positions and no mask or dropout.
 * An input is `tokens × features` numbers, token by token.
 */
export function transformer_tiny(sizes: {
  tokens: number;
  features: number;
  outputs: number;
  activation?: Activation;
}): Model<Name> {
  const { tokens, features, outputs, activation = relu } = sizes;
  const parameters: Record<string, Parameter> = {
    ...linearParameters('embed', features, WIDTH),
    position: { shape: [tokens, WIDTH], init: (random) => 0.02 * random.normal() },
    ...blockParameters('block1'),
    ...blockParameters('block2'),
    ...normParameters('norm'),
    ...linearParameters('head', WIDTH, outputs),
  };
  return {
    parameters: parameters as Record<Name, Parameter>,

    // Activations are [examples × tokens, WIDTH] throughout, so that each layer is one plain matmul.
    forward(tf, weights, x) {
      const examples = x.size / (tokens * features);
      const dense = (layer: Linear, input: Tensor): Tensor =>
        linear(tf, input, weights[`${layer}.weight`], weights[`${layer}.bias`]);
      const norm = (layer: Norm, input: Tensor): Tensor =>
        tf.add(tf.mul(standardise(tf, input), weights[`${layer}.weight`]), weights[`${layer}.bias`]);
      const everyToken = (input: Tensor): Tensor => input;
      const lastToken = (input: Tensor): Tensor =>
        tf.slice(tf.reshape(input, [examples, -1]), [0, (tokens - 1) * WIDTH], [examples, WIDTH]);

      function block(name: Block, input: Tensor, wanted: (input: Tensor) => Tensor): Tensor {
        const normed = norm(`${name}.norm1`, input);
        const query = dense(`${name}.query`, wanted(normed));
        const attended = attend(
          tf,
          examples,
          query,
          dense(`${name}.key`, normed),
          dense(`${name}.value`, normed),
        );
        const mixed = tf.add(wanted(input), dense(`${name}.merge`, attended));
        const hidden = activation(tf, dense(`${name}.expand`, norm(`${name}.norm2`, mixed)));
        return tf.add(mixed, dense(`${name}.contract`, hidden));
      }

      const embedded = tf.reshape(dense('embed', tf.reshape(x, [-1, features])), [examples, -1]);
      const placed = tf.reshape(tf.add(embedded, tf.reshape(weights.position, [-1])), [-1, WIDTH]);
      // Only the last token is read, so the last block need not compute the others.
      const last = block('block2', block('block1', placed, everyToken), lastToken);
      return dense('head', norm('norm', last));
    },
  };
}

/** Scaled dot-product attention, for each example and head. */
function attend(tf: Tf, examples: number, query: Tensor, key: Tensor, value: Tensor): Tensor {
  const swapTokensAndHeads = [0, 2, 1, 3];
  const byHead = (input: Tensor): Tensor =>
    tf.transpose(tf.reshape(input, [examples, -1, HEADS, HEAD_WIDTH]), swapTokensAndHeads);
  const scores = tf.matMul(byHead(tf.mul(query, HEAD_WIDTH ** -0.5)), byHead(key), false, true);
  const attended = tf.matMul(tf.softmax(scores), byHead(value));
  return tf.reshape(tf.transpose(attended, swapTokensAndHeads), [-1, WIDTH]);
}

/** Gives each row mean 0 and variance 1. */
function standardise(tf: Tf, x: Tensor): Tensor {
  const centred = tf.sub(x, tf.mean(x, 1, true));
  return tf.mul(centred, tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), NORM_EPSILON)));
}

function blockParameters(block: Block): Record<string, Parameter> {
  return {
    ...normParameters(`${block}.norm1`),
    ...linearParameters(`${block}.query`, WIDTH, WIDTH),
    ...linearParameters(`${block}.key`, WIDTH, WIDTH),
    ...linearParameters(`${block}.value`, WIDTH, WIDTH),
    ...linearParameters(`${block}.merge`, WIDTH, WIDTH),
    ...normParameters(`${block}.norm2`),
    ...linearParameters(`${block}.expand`, WIDTH, FEED_FORWARD),
    ...linearParameters(`${block}.contract`, FEED_FORWARD, WIDTH),
  };
}

function linearParameters(layer: Linear, inputs: number, outputs: number): Record<string, Parameter> {
  return {
    [`${layer}.weight`]: fanInUniform(inputs, [inputs, outputs]),
    [`${layer}.bias`]: fanInUniform(inputs, [outputs]),
  };
}

function normParameters(layer: Norm): Record<string, Parameter> {
  return {
    [`${layer}.weight`]: { shape: [WIDTH], init: () => 1 },
    [`${layer}.bias`]: { shape: [WIDTH], init: () => 0 },
  };
}
