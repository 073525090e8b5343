// Shortcuts for the few wasm kernels that dominate a training step. Each takes the common case, and leaves the rest,
// mistakes included, to the stock kernel.
import type { BackendWasm } from '@tensorflow/tfjs-backend-wasm';
import type { NamedAttrMap, NamedTensorInfoMap, TensorInfo } from '@tensorflow/tfjs-core';
import type { Tf } from '#tracks/kit/training/tf';
import { loadSimd, type Simd } from './wasm-simd.ts';

interface Call {
  tf: Tf;
  backend: BackendWasm;
  simd: Simd;
  inputs: NamedTensorInfoMap;
  attrs: NamedAttrMap;
}

const BYTES = 4;

const SHORTCUTS: Record<string, (call: Call) => TensorInfo | undefined> = {
  BatchMatMul: matMul,
  Concat: concatColumns,
  Identity: share,
  Slice: sliceColumns,
  Sum: sumRows,
  Transpose: swapMiddleAxes,
};

/** Call this once, before the backend starts. */
export function registerShortcuts(tf: Tf): void {
  let simd: Simd | undefined;
  for (const [name, shortcut] of Object.entries(SHORTCUTS)) {
    const config = tf.getKernel(name, 'wasm');
    const stock = config.kernelFunc;
    tf.unregisterKernel(name, 'wasm');
    tf.registerKernel({
      ...config,
      kernelFunc({ inputs, attrs = {}, backend: given }) {
        const backend = given as BackendWasm;
        simd ??= loadSimd(backend);
        return shortcut({ tf, backend, simd, inputs, attrs }) ?? stock({ inputs, attrs, backend });
      },
    });
  }
}

const holdsFloats = (tensor: TensorInfo | undefined, rank?: number): tensor is TensorInfo =>
  tensor?.dtype === 'float32' &&
  !tensor.shape.includes(0) &&
  tensor.shape.length === (rank ?? tensor.shape.length);

const addressOf = (backend: BackendWasm, { dataId }: TensorInfo): number => backend.getMemoryOffset(dataId);

/** The tape clones every tensor it saves, and the stock kernel copies it. Tensors never change, so share. */
function share({ backend, inputs: { x } }: Call): TensorInfo | undefined {
  if (!x) return undefined;
  backend.incRef(x.dataId);
  return { dataId: x.dataId, shape: x.shape, dtype: x.dtype };
}

/** A matrix summed over axis 0, which is every bias's gradient. The stock kernel transposes it first. */
function sumRows({ backend, simd, inputs: { x }, attrs }: Call): TensorInfo | undefined {
  if (!holdsFloats(x, 2) || String(attrs.axis) !== '0') return undefined;
  const [rows = 0, columns = 0] = x.shape;
  const out = backend.makeOutput(attrs.keepDims ? [1, columns] : [columns], 'float32');
  simd.sumRows(addressOf(backend, x), addressOf(backend, out), rows, columns);
  return out;
}

/** The stock kernel uses SIMD only for a single product with neither operand transposed, which no gradient is. */
function matMul({ tf, backend, simd, inputs: { a, b }, attrs }: Call): TensorInfo | undefined {
  if (!holdsFloats(a) || !holdsFloats(b)) return undefined;
  const [rows = 0, inner = 0] = attrs.transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const [innerB = 0, columns = 0] = attrs.transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  const stack = a.shape.slice(0, -2);
  if (inner !== innerB || inner * columns === 0 || !tf.util.arraysEqual(stack, b.shape.slice(0, -2)))
    return undefined;

  const out = backend.makeOutput([...stack, rows, columns], 'float32');
  const upright = attrs.transposeB && rows > 1 ? backend.makeOutput([inner, columns], 'float32') : undefined;
  const [aRow, aInner] = attrs.transposeA ? [BYTES, BYTES * rows] : [BYTES * inner, BYTES];
  let [left = 0, right = 0, product = 0] = [a, b, out].map((tensor) => addressOf(backend, tensor));
  for (let remaining = tf.util.sizeFromShape(stack); remaining > 0; remaining--) {
    const plain = upright ? addressOf(backend, upright) : right;
    if (upright) simd.transpose(right, plain, columns, inner);
    if (attrs.transposeB && !upright) simd.dots(left, right, product, columns, inner);
    else simd.multiply(left, aRow, aInner, plain, product, rows, inner, columns);
    left += BYTES * rows * inner;
    right += BYTES * inner * columns;
    product += BYTES * rows * columns;
  }
  if (upright) backend.disposeData(upright.dataId);
  return out;
}

/** The stock kernel makes a typed array for each row, and so does that of `concatColumns`. */
function sliceColumns({ tf, backend, simd, inputs: { x }, attrs }: Call): TensorInfo | undefined {
  if (!holdsFloats(x, 2)) return undefined;
  const [begin, size] = tf.slice_util.parseSliceParams(x, attrs.begin as number[], attrs.size as number[]);
  const [[top = 0, first = 0] = [], [rows = 0, columns = 0] = [], [height = 0, width = 0] = []] = [
    begin,
    size,
    x.shape,
  ];
  if (Math.min(top, first, rows - 1, columns - 1) < 0 || top + rows > height || first + columns > width)
    return undefined;
  const out = backend.makeOutput([rows, columns], 'float32');
  const from = addressOf(backend, x) + BYTES * (top * width + first);
  simd.copyRuns(from, BYTES * width, addressOf(backend, out), BYTES * columns, rows, BYTES * columns);
  return out;
}

function concatColumns({ backend, simd, inputs, attrs }: Call): TensorInfo | undefined {
  const parts = inputs as unknown as TensorInfo[];
  const rows = parts[0]?.shape[0] ?? 0;
  if (attrs.axis !== 1 || !parts.every((part) => holdsFloats(part, 2) && part.shape[0] === rows))
    return undefined;
  const columns = parts.reduce((sum, { shape }) => sum + (shape[1] ?? 0), 0);
  const out = backend.makeOutput([rows, columns], 'float32');
  let to = addressOf(backend, out);
  for (const part of parts) {
    const width = BYTES * (part.shape[1] ?? 0);
    simd.copyRuns(addressOf(backend, part), width, to, BYTES * columns, rows, width);
    to += width;
  }
  return out;
}

/** Attention's swap of tokens and heads. The stock kernel moves one number at a time. */
function swapMiddleAxes({ backend, simd, inputs: { x }, attrs }: Call): TensorInfo | undefined {
  if (!holdsFloats(x, 4) || String(attrs.perm) !== '0,2,1,3') return undefined;
  const [count = 0, rows = 0, columns = 0, depth = 0] = x.shape;
  const out = backend.makeOutput([count, columns, rows, depth], 'float32');
  const [from, to, width] = [addressOf(backend, x), addressOf(backend, out), BYTES * depth];
  for (let start = 0; start < count * rows * columns; start += rows * columns) {
    for (let column = 0; column < columns; column++)
      simd.copyRuns(
        from + width * (start + column),
        width * columns,
        to + width * (start + column * rows),
        width,
        rows,
        width,
      );
  }
  return out;
}
