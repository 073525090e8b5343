// The operations that can be done for many replicas at once. Each tensor here has the replica as its first axis.
import type { Tensor, Tf } from '#tracks/kit/training/tf';

type Axes = number | number[] | null | undefined;

export interface Operation {
  /** How many of its first arguments are tensors, or `list` where the first is a list of them. */
  operands: number | 'list';
  /** A plain number may stand for either operand. */
  takesNumbers?: boolean;
  /** `shape` is one replica's result's, and `rest` are the arguments after the operands. */
  lifted(tf: Tf, operands: Tensor[], rest: never[], shape: number[]): Tensor;
}

const UNARY =
  'abs cos elu erf exp expm1 leakyRelu log log1p neg reciprocal relu relu6 round rsqrt selu sigmoid sin softplus sqrt square tanh';
const BINARY = 'add div maximum minimum mul pow squaredDifference sub';
const REDUCING = 'max mean min sum';

export const call = (tf: Tf, name: string, ...args: unknown[]): Tensor =>
  (tf[name as 'add'] as (...all: unknown[]) => Tensor)(...args);

const shifted = (axis: number): number => (axis < 0 ? axis : axis + 1);

const ownAxes = ({ shape }: Tensor): number[] => shape.slice(1).map((_, axis) => axis);

const reshaped = (tf: Tf, x: Tensor, shape: number[]): Tensor => tf.reshape(x, [x.shape[0] ?? 1, ...shape]);

/** Broadcasting lines shapes up from the right, which would put the replicas against another axis. */
function widened(tf: Tf, x: Tensor | number, rank: number): Tensor | number {
  if (typeof x === 'number' || x.rank > rank) return x;
  return reshaped(tf, x, [...Array(rank + 1 - x.rank).fill(1), ...x.shape.slice(1)]);
}

const each = (names: string, operation: (name: string) => Operation): [string, Operation][] =>
  names.split(' ').map((name) => [name, operation(name)]);

const single = <Rest extends unknown[]>(
  lifted: (tf: Tf, x: Tensor, rest: Rest, shape: number[]) => Tensor,
): Operation => ({
  operands: 1,
  lifted: (tf, [x], rest, shape) => lifted(tf, x as Tensor, rest as unknown as Rest, shape),
});

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map([
  ...each(UNARY, (name) => single((tf, x, rest) => call(tf, name, x, ...rest))),
  ...each(BINARY, (name) => ({
    operands: 2,
    takesNumbers: true,
    lifted: (tf, operands, _, shape) => call(tf, name, ...operands.map((x) => widened(tf, x, shape.length))),
  })),
  ...each(REDUCING, (name) =>
    single<[Axes, boolean?]>((tf, x, [axes, keepsDimensions]) =>
      call(tf, name, x, [axes ?? ownAxes(x)].flat().map(shifted), keepsDimensions),
    ),
  ),
  ...each('reshape expandDims squeeze', () => single((tf, x, _, shape) => reshaped(tf, x, shape))),
  ...each('softmax logSoftmax', (name) =>
    single<[number?]>((tf, x, [axis = -1]) => call(tf, name, x, shifted(axis))),
  ),
  ...Object.entries<Operation>({
    slice: single<[Axes]>((tf, x, [begin], shape) => {
      const starts = shape.map((_, axis) => [begin].flat()[axis] ?? 0);
      return tf.slice(x, [0, ...starts], [-1, ...shape]);
    }),
    transpose: single<[number[]?]>((tf, x, [order = ownAxes(x).reverse()]) =>
      tf.transpose(x, [0, ...order.map(shifted)]),
    ),
    addN: { operands: 'list', lifted: (tf, operands) => tf.addN(operands) },
    concat: { operands: 'list', lifted: (tf, operands, [axis]) => tf.concat(operands, shifted(axis ?? 0)) },
    matMul: {
      operands: 2,
      lifted(tf, [a, b], rest) {
        if (a?.rank !== b?.rank) throw new Error('A product that broadcasts has no gradient.');
        return call(tf, 'matMul', a, b, ...rest);
      },
    },
  }),
]);
