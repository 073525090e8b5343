// Holds a backend's values and gradients against closed forms, for each operation that the kit and its tracks use.

import { messageOf } from '#shared/util/errors';
import type { Tensor, Tf } from '#tracks/kit/training/tf';
import { at, range, sum } from '#tracks/kit/training/vectors';
import { BackendError } from '../../core/backend-protocol.ts';

/** One element of an output: its value, and its derivative by each element of `a` and of `b` that it rests on. */
interface Element {
  value: number;
  byA: [index: number, slope: number][];
  byB?: [index: number, slope: number][];
}

interface Case {
  shapes: [a: number[], b?: number[]];
  run(tf: Tf, a: Tensor, b: Tensor): Tensor;
  element(index: number, a: (index: number) => number, b: (index: number) => number): Element;
}

/** float32 is good to about 1e-6 here. WGSL lets a card's sine and cosine be off by 2⁻¹¹, or 5e-4. */
const TOLERANCE = 2e-3;

const ROWS = 6;
const COLUMNS = 8;
const MATRIX = [ROWS, COLUMNS];

const rowOf = (index: number): number[] => range(COLUMNS).map((column) => index - (index % COLUMNS) + column);

const unary = (run: Case['run'], form: (x: number) => [value: number, slope: number]): Case => ({
  shapes: [MATRIX],
  run,
  element(index, a) {
    const [value, slope] = form(a(index));
    return { value, byA: [[index, slope]] };
  },
});

/** `b` is one row, broadcast as a bias is. */
const binary = (
  run: Case['run'],
  form: (x: number, y: number) => [number, byX: number, byY: number],
): Case => ({
  shapes: [MATRIX, [COLUMNS]],
  run,
  element(index, a, b) {
    const [value, byX, byY] = form(a(index), b(index % COLUMNS));
    return { value, byA: [[index, byX]], byB: [[index % COLUMNS, byY]] };
  },
});

/** An operation that only moves the elements of `a`. */
const moving = (shape: number[], run: Case['run'], from: (index: number) => number): Case => ({
  shapes: [shape],
  run,
  element: (index, a) => ({ value: a(from(index)), byA: [[from(index), 1]] }),
});

function product(stack: number[], rows: number, inner: number, columns: number, transposeB: boolean): Case {
  return {
    shapes: [
      [...stack, rows, inner],
      [...stack, ...(transposeB ? [columns, inner] : [inner, columns])],
    ],
    run: (tf, a, b) => tf.matMul(a, b, false, transposeB),
    element(index, a, b) {
      const row = Math.floor(index / columns);
      const column = index % columns;
      const start = Math.floor(row / rows) * inner * columns;
      const terms = range(inner).map((k) => ({
        left: row * inner + k,
        right: start + (transposeB ? column * inner + k : k * columns + column),
      }));
      return {
        value: sum(terms.map(({ left, right }) => a(left) * b(right))),
        byA: terms.map(({ left, right }) => [left, b(right)]),
        byB: terms.map(({ left, right }) => [right, a(left)]),
      };
    },
  };
}

const CASES: Record<string, Case> = {
  matMul: product([], 33, 16, 12, false),
  'batched matMul': product([2, 2], 5, 7, 3, true),
  add: binary(
    (tf, a, b) => tf.add(a, b),
    (x, y) => [x + y, 1, 1],
  ),
  sub: binary(
    (tf, a, b) => tf.sub(a, b),
    (x, y) => [x - y, 1, -1],
  ),
  mul: binary(
    (tf, a, b) => tf.mul(a, b),
    (x, y) => [x * y, y, x],
  ),
  div: binary(
    (tf, a, b) => tf.div(a, b),
    (x, y) => [x / y, 1 / y, -x / y ** 2],
  ),
  relu: unary(
    (tf, a) => tf.relu(a),
    (x) => (x > 0 ? [x, 1] : [0, 0]),
  ),
  square: unary(
    (tf, a) => tf.square(a),
    (x) => [x ** 2, 2 * x],
  ),
  rsqrt: unary(
    (tf, a) => tf.rsqrt(tf.add(a, 2)),
    (x) => [(x + 2) ** -0.5, -0.5 * (x + 2) ** -1.5],
  ),
  sin: unary(
    (tf, a) => tf.sin(a),
    (x) => [Math.sin(x), Math.cos(x)],
  ),
  cos: unary(
    (tf, a) => tf.cos(a),
    (x) => [Math.cos(x), -Math.sin(x)],
  ),
  round: unary(
    (tf, a) => tf.round(a),
    (x) => [Math.round(x), 0],
  ),
  'addN and neg': unary(
    (tf, a) => tf.addN([a, tf.neg(a), a]),
    (x) => [x, 1],
  ),
  mean: {
    shapes: [MATRIX],
    run: (tf, a) => tf.mean(a, 1, true),
    element: (row, a) => ({
      value: sum(rowOf(row * COLUMNS).map(a)) / COLUMNS,
      byA: rowOf(row * COLUMNS).map((index) => [index, 1 / COLUMNS]),
    }),
  },
  softmax: {
    shapes: [[1, 2, ROWS / 2, COLUMNS]],
    run: (tf, a) => tf.softmax(a),
    element(index, a) {
      const total = sum(rowOf(index).map((other) => Math.exp(a(other))));
      const share = (other: number): number => Math.exp(a(other)) / total;
      return {
        value: share(index),
        byA: rowOf(index).map((other) => [other, share(index) * (Number(other === index) - share(other))]),
      };
    },
  },
  'slice and concat': moving(
    MATRIX,
    (tf, a) => tf.concat([tf.slice(a, [0, 3]), tf.slice(a, [0, 0], [-1, 3])], 1),
    (index) => at(rowOf(index), (index + 3) % COLUMNS),
  ),
  'transpose and reshape': moving(
    [2 * 3 * 4, 5],
    (tf, a) => tf.transpose(tf.reshape(a, [2, 3, 4, 5]), [0, 2, 1, 3]),
    (index) => {
      const digit = (size: number, length: number): number => Math.floor(index / size) % length;
      return 60 * digit(60, 2) + 20 * digit(5, 3) + 5 * digit(15, 4) + digit(1, 5);
    },
  ),
};

/** Of both signs and between 0.25 and 1.25 in size, which keeps clear of ReLU's kink and of division by 0. */
const numbers = (length: number, phase: number): Float32Array =>
  Float32Array.from(range(length), (index) => {
    const wave = Math.sin(2.3 * index + phase);
    return wave + 0.25 * Math.sign(wave);
  });

function mismatch(what: string, found: ArrayLike<number>, expected: number[]): string | undefined {
  if (found.length !== expected.length)
    return `${what} has ${found.length} elements and not ${expected.length}`;
  const index = expected.findIndex(
    (value, each) => !(Math.abs(at(found, each) - value) <= TOLERANCE * Math.max(1, Math.abs(value))),
  );
  if (index < 0) return undefined;
  return `${what} is ${at(found, index).toPrecision(4)} where it should be ${at(expected, index).toPrecision(4)}`;
}

async function check(tf: Tf, name: string, { shapes, run, element }: Case): Promise<string | undefined> {
  const inputs = shapes.map((shape = [], which) => numbers(tf.util.sizeFromShape(shape), 1 + which));
  const tensors = inputs.map((values, which) => tf.tensor(values, shapes[which]));
  const apply = (...args: Tensor[]): Tensor => run(tf, at(args, 0), at(args, args.length - 1));
  const output = apply(...tensors);
  // Unequal, so that an element of the gradient that lands in the wrong place shows.
  const upstream = numbers(output.size, 3);
  const gradients = tf.grads(apply)(tensors, tf.tensor(upstream, output.shape));

  const reader = (which: number) => (index: number) => at(at(inputs, which), index);
  const elements = range(output.size).map((index) => element(index, reader(0), reader(1)));
  const values = elements.map(({ value }) => value);
  let wrong = mismatch(`the value of ${name}`, await output.data(), values);
  for (const [which, gradient] of gradients.entries()) {
    const expected = Array.from(at(inputs, which), () => 0);
    elements.forEach(({ byA, byB = [] }, each) => {
      for (const [index, slope] of which === 0 ? byA : byB)
        expected[index] = at(expected, index) + slope * at(upstream, each);
    });
    wrong ??= mismatch(`the gradient of ${name}`, await gradient.data(), expected);
  }
  tf.dispose([tensors, output, gradients]);
  return wrong;
}

/** What the backend gets wrong, in words. */
export async function selfTest(tf: Tf): Promise<string[]> {
  // WebGPU would compute tensors this small in JavaScript, and the card would go untested.
  if (tf.getBackend() === 'webgpu') tf.env().set('WEBGPU_CPU_FORWARD', false);
  const wrong: string[] = [];
  for (const [name, each] of Object.entries(CASES)) {
    const found = await check(tf, name, each).catch((error) => {
      const message = `${name} failed: ${messageOf(error)}`;
      throw error instanceof BackendError ? new BackendError(error.code, message) : new Error(message);
    });
    if (found) wrong.push(found);
  }
  return wrong;
}
