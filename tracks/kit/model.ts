// A model is a list of parameters and a pure function of them. It holds no tensors and no state.
import type { Random } from '#shared/random';
import type { Tensor, Tf } from './tf.ts';

export interface Parameter {
  shape: readonly number[];
  /** The initial value of one element. */
  init(random: Random): number;
}

export interface Model<Name extends string = string> {
  parameters: Readonly<Record<Name, Parameter>>;
  /** Maps a batch `[examples, inputs]` to `[examples, outputs]`. The caller disposes of every tensor made. */
  forward(tf: Tf, weights: Readonly<Record<Name, Tensor>>, x: Tensor): Tensor;
}

const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** A model's initial weights as one flat vector, in the order of its parameters. */
export function initialWeights(model: Model, random: Random): Float32Array {
  return Float32Array.from(
    Object.values(model.parameters).flatMap((parameter) =>
      Array.from({ length: sizeOf(parameter.shape) }, () => parameter.init(random)),
    ),
  );
}

/** Cuts a flat vector into a tensor for each parameter. */
export function unflatten(tf: Tf, model: Model, weights: Float32Array): Record<string, Tensor> {
  const tensors: Record<string, Tensor> = {};
  let offset = 0;
  for (const [name, { shape }] of Object.entries(model.parameters)) {
    const end = offset + sizeOf(shape);
    // A copy, because some backends keep the array they are given and the optimiser updates it in place.
    tensors[name] = tf.tensor(weights.slice(offset, end), [...shape]);
    offset = end;
  }
  return tensors;
}
