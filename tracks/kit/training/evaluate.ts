// Runs a model on the backend: numbers in, numbers out. Every tensor is freed before a call ends or throws.
import { batches, type Example, type Vector } from './data.ts';
import { type Model, squaredError, unflatten } from './model.ts';
import type { Tensor, Tf } from './tf.ts';

/** Bounds the memory that a prediction takes, whatever the number of inputs. */
const PREDICTION_BATCH = 64;

/** The model's output for each input. */
export async function predict(
  tf: Tf,
  model: Model,
  weights: Float32Array,
  inputs: readonly Vector[],
): Promise<number[][]> {
  const outputs: number[][] = [];
  for (const batch of batches(inputs, PREDICTION_BATCH)) {
    const values = await compute(tf, () => [
      model.forward(tf, unflatten(tf, model, weights), stack(tf, batch)),
    ]);
    outputs.push(...batches(Array.from(values), values.length / batch.length));
  }
  return outputs;
}

/** The mean loss of a batch, and its gradient as one flat vector. */
export interface Step {
  loss: number;
  gradient: Float32Array;
}

export async function lossAndGradient(
  tf: Tf,
  model: Model,
  weights: Float32Array,
  batch: readonly Example[],
): Promise<Step> {
  const inputs = batch.map((example) => example.x);
  const targets = batch.map((example) => example.y);
  const values = await compute(tf, () => {
    const x = stack(tf, inputs);
    const y = stack(tf, targets);
    const tensors = unflatten(tf, model, weights);
    return withGradients(tf, Object.values(tensors), () => {
      const output = model.forward(tf, tensors, x);
      // Left alone, tfjs would broadcast [32] against [32, 1] and train on nonsense.
      if (!tf.util.arraysEqual(output.shape, y.shape)) {
        throw new Error(`The model's output has shape [${output.shape}], but the targets have [${y.shape}].`);
      }
      return tf.mean((model.loss ?? squaredError)(tf, output, y));
    });
  });
  return { loss: values[0] ?? NaN, gradient: values.subarray(1) };
}

export function rowsOf(rows: readonly Vector[]): { values: Float32Array; shape: number[] } {
  const width = rows[0]?.length ?? 0;
  const values = new Float32Array(rows.length * width);
  rows.forEach((row, index) => {
    if (row.length !== width) throw new Error(`Examples differ in length: ${width} and ${row.length}.`);
    values.set(row, index * width);
  });
  return { values, shape: [rows.length, width] };
}

function stack(tf: Tf, rows: readonly Vector[]): Tensor {
  const { values, shape } = rowsOf(rows);
  return tf.tensor(values, shape);
}

/** The loss, followed by its gradient for each of `tensors`. A loss that is no scalar needs `upstream`. */
export function withGradients(tf: Tf, tensors: Tensor[], loss: () => Tensor, upstream?: Tensor): Tensor[] {
  try {
    const { value, grads } = tf.valueAndGrads(loss)(tensors, upstream);
    return [value, ...grads];
  } catch (error) {
    // tfjs shields the tensors on its tape from `tidy`, and frees them only after a backward pass succeeds.
    for (const node of tf.engine().state.activeTape ?? []) tf.dispose(node.saved);
    throw error;
  }
}

/** The values of the tensors that `build` returns, end to end. Read asynchronously, as GPU backends require. */
export async function compute(tf: Tf, build: () => Tensor[]): Promise<Float32Array> {
  const tensors = tf.tidy(build);
  try {
    const values = new Float32Array(tensors.reduce((size, tensor) => size + tensor.size, 0));
    let offset = 0;
    for (const part of await Promise.all(tensors.map((tensor) => tensor.data()))) {
      values.set(part, offset);
      offset += part.length;
    }
    return values;
  } finally {
    tf.dispose(tensors);
  }
}
