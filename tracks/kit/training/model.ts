// A model is a list of parameters and a pure function of them. It holds no tensors and no state.
import type { Random } from '#shared/util/random';
import type { Tensor, Tf } from './tf.ts';
import { sum } from './vectors.ts';

export interface Parameter {
  shape: readonly number[];
  /** The initial value of one element. */
  init(random: Random): number;
}

/** Gives a tensor of any shape, whose mean is minimised. */
export type Loss = (tf: Tf, output: Tensor, target: Tensor) => Tensor;

export const squaredError: Loss = (tf, output, target) => tf.square(tf.sub(output, target));

export interface Model<Name extends string = string> {
  parameters: Readonly<Record<Name, Parameter>>;
  /** Maps a batch `[examples, inputs]` to `[examples, outputs]`. The caller disposes of every tensor made. */
  forward(tf: Tf, weights: Readonly<Record<Name, Tensor>>, x: Tensor): Tensor;
  /** What `train` minimises. Default: the squared error. */
  loss?: Loss;
}

export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** A model's initial weights as one flat vector, in the order of its parameters. */
export function initialWeights(model: Model, random: Random): Float32Array {
  const parameters = Object.values(model.parameters);
  const weights = new Float32Array(sum(parameters.map(({ shape }) => sizeOf(shape))));
  let index = 0;
  for (const parameter of parameters)
    for (const end = index + sizeOf(parameter.shape); index < end; index++)
      weights[index] = parameter.init(random);
  return weights;
}

/** Cuts a flat vector into a view for each parameter. */
export function partsOf(
  model: Model,
  weights: Float32Array,
): { name: string; shape: number[]; values: Float32Array }[] {
  let end = 0;
  return Object.entries(model.parameters).map(([name, { shape }]) => {
    const start = end;
    end += sizeOf(shape);
    return { name, shape: [...shape], values: weights.subarray(start, end) };
  });
}

export function unflatten(tf: Tf, model: Model, weights: Float32Array): Record<string, Tensor> {
  // Copies, because some backends keep the array they are given and the optimiser updates it in place.
  return Object.fromEntries(
    partsOf(model, weights).map(({ name, shape, values }) => [name, tf.tensor(values.slice(), shape)]),
  );
}
