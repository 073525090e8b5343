// Records what a model does to one batch, without computing it. Replicas whose records match can be computed as one,
// whatever else their code does.
import type { Example } from '#tracks/kit/training/data';
import { rowsOf } from '#tracks/kit/training/evaluate';
import { type Model, partsOf, sizeOf, squaredError } from '#tracks/kit/training/model';
import type { Tensor, Tf } from '#tracks/kit/training/tf';
import { call, OPERATIONS, type Operation } from './replica-ops.ts';

/** A tensor with no values. Asking for them throws, and the model then trains alone. */
export class Traced {
  readonly dtype = 'float32';
  readonly index: number;
  readonly shape: number[];
  readonly rank: number;
  readonly size: number;

  constructor(index: number, shape: number[]) {
    this.index = index;
    this.shape = shape;
    this.rank = shape.length;
    this.size = sizeOf(shape);
  }
}

export type Node = { shape: number[] } & (
  | { values: Float32Array }
  | { operation: Operation; operands: (Traced | number)[]; rest: never[] }
);

export interface Trace {
  /** Equal for two traces that differ only in their values. */
  signature: string;
  /** The parameters come first, and the loss last. */
  nodes: Node[];
  parameters: number;
}

export class Tracer {
  readonly #tf: Tf;
  readonly #tracing: Tf;
  /** By operation and what it is given, the shape of its result. */
  readonly #shapes = new Map<string, number[]>();
  #nodes: Node[] = [];
  #signature = '';

  constructor(tf: Tf) {
    this.#tf = tf;
    const constant = (values: unknown, shape?: number[], dtype = 'float32'): Traced => {
      if (dtype !== 'float32') throw new TypeError('Only floats are traced.');
      return this.#constant(values, shape);
    };
    const operations = [...OPERATIONS].map(([name, operation]) => [
      name,
      (...args: unknown[]) => this.#apply(name, operation, args),
    ]);
    this.#tracing = {
      ...Object.fromEntries(operations),
      tensor: constant,
      tensor2d: constant,
      util: tf.util,
    };
  }

  /** Throws if the model does anything that replicas cannot. */
  trace(model: Model, weights: Float32Array, batch: readonly Example[]): Trace {
    [this.#nodes, this.#signature] = [[], ''];
    const tensors = partsOf(model, weights).map(({ name, shape, values }) => [
      name,
      this.#constant(values, shape),
    ]);
    const [x, y] = (['x', 'y'] as const).map((part) => {
      const { values, shape } = rowsOf(batch.map((example) => example[part]));
      return this.#constant(values, shape) as unknown as Tensor;
    }) as [Tensor, Tensor];
    const tf = this.#tracing;
    const output = model.forward(tf, Object.fromEntries(tensors), x);
    if (!tf.util.arraysEqual(output.shape, y.shape)) throw new Error('The output has the wrong shape.');
    tf.mean((model.loss ?? squaredError)(tf, output, y));
    return {
      signature: `${tensors.length};${this.#signature}`,
      nodes: this.#nodes,
      parameters: tensors.length,
    };
  }

  #add(node: Node, signature: string): Traced {
    this.#signature += `${signature};`;
    return new Traced(this.#nodes.push(node) - 1, node.shape);
  }

  #constant(given: unknown, shape?: readonly number[]): Traced {
    const isFlat = Array.isArray(given) && given.every((value) => typeof value === 'number');
    const values = isFlat ? Float32Array.from(given) : given;
    if (!(values instanceof Float32Array) || values.length !== sizeOf(shape ?? [values.length]))
      throw new TypeError('Only flat lists of numbers are traced.');
    return this.#add({ values, shape: [...(shape ?? [values.length])] }, String(shape ?? values.length));
  }

  #apply(name: string, operation: Operation, args: unknown[]): Traced {
    const isList = operation.operands === 'list';
    const count = operation.operands === 'list' ? 1 : operation.operands;
    const operands = (isList ? (args[0] as unknown[]) : args.slice(0, count)).map((operand) =>
      operand instanceof Traced || (typeof operand === 'number' && operation.takesNumbers)
        ? operand
        : this.#constant(operand),
    );
    if (!operands.some((operand) => operand instanceof Traced))
      throw new TypeError('Only tensors are traced.');
    const rest = args.slice(count) as never[];
    const described = `${name}${JSON.stringify(rest)}${operands.map((each) => (each instanceof Traced ? `[${each.shape}]` : each))}`;
    const shape = this.#shapes.get(described) ?? this.#shapeOf(name, isList, operands, rest);
    this.#shapes.set(described, shape);
    const sources = operands.map((each) => (each instanceof Traced ? each.index : ''));
    return this.#add({ operation, operands, rest, shape }, `${described}<${sources}`);
  }

  /** The real operation, done once on zeros, knows both its shape and its mistakes. */
  #shapeOf(name: string, isList: boolean, operands: (Traced | number)[], rest: unknown[]): number[] {
    const tf = this.#tf;
    return tf.tidy(() => {
      const zeros = operands.map((each) => (each instanceof Traced ? tf.zeros(each.shape) : each));
      return call(tf, name, ...(isList ? [zeros] : zeros), ...rest).shape;
    });
  }
}
