// Shortcuts for the three wasm kernels that dominate a training step. Each takes the common case, and leaves
// the rest, mistakes included, to the stock kernel.
import type { BackendWasm } from '@tensorflow/tfjs-backend-wasm';
import type { KernelFunc, NamedAttrMap, NamedTensorInfoMap, TensorInfo } from '@tensorflow/tfjs-core';
import type { Tf } from '#tracks/kit/tf';

interface Call {
  tf: Tf;
  backend: BackendWasm;
  inputs: NamedTensorInfoMap;
  attrs: NamedAttrMap;
  stock: KernelFunc;
}

const SHORTCUTS: Record<string, (call: Call) => TensorInfo | undefined> = {
  BatchMatMul: matMul,
  Identity: share,
  Sum: sumRows,
};

/** Call this once, before the backend starts. */
export function registerShortcuts(tf: Tf): void {
  for (const [name, shortcut] of Object.entries(SHORTCUTS)) {
    const config = tf.getKernel(name, 'wasm');
    const stock = config.kernelFunc;
    tf.unregisterKernel(name, 'wasm');
    tf.registerKernel({
      ...config,
      kernelFunc: ({ inputs, attrs = {}, backend }) =>
        shortcut({ tf, backend: backend as BackendWasm, inputs, attrs, stock }) ??
        stock({ inputs, attrs, backend }),
    });
  }
}

/** The tape clones every tensor it saves, and the stock kernel copies it. Tensors never change, so share. */
function share({ backend, inputs: { x } }: Call): TensorInfo | undefined {
  if (!x) return undefined;
  backend.incRef(x.dataId);
  return { dataId: x.dataId, shape: x.shape, dtype: x.dtype };
}

/** A matrix summed over axis 0, which is every bias's gradient. The stock kernel transposes it first. */
function sumRows({ backend, inputs: { x }, attrs }: Call): TensorInfo | undefined {
  if (x?.dtype !== 'float32' || x.shape.length !== 2 || String(attrs.axis) !== '0') return undefined;
  const [rows = 0, columns = 0] = x.shape;
  const out = backend.makeOutput(attrs.keepDims ? [1, columns] : [columns], 'float32');
  const values = backend.typedArrayFromHeap(x);
  const sums = backend.typedArrayFromHeap(out);
  for (let column = 0; column < columns; column++) {
    let sum = 0;
    for (let row = 0; row < rows; row++) sum += values[row * columns + column] ?? NaN;
    sums[column] = sum;
  }
  return out;
}

/**
 * The stock kernel uses SIMD only for a single product with neither operand transposed, which no gradient is.
 * This transposes explicitly, and multiplies a stack one matrix at a time.
 */
function matMul({ tf, backend, inputs: { a, b }, attrs, stock }: Call): TensorInfo | undefined {
  if (a?.dtype !== 'float32' || b?.dtype !== 'float32') return undefined;
  const [rows = 0, inner = 0] = attrs.transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const [innerB = 0, columns = 0] = attrs.transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  const stackShape = a.shape.slice(0, -2);
  const count = tf.util.sizeFromShape(stackShape);
  if (inner !== innerB || !tf.util.arraysEqual(stackShape, b.shape.slice(0, -2)) || count === 0)
    return undefined;
  // The SIMD path repacks its right operand, which a product with a vector does not repay.
  if (Math.min(rows, inner, columns) <= 1) return undefined;

  const transpose = tf.getKernel('Transpose', 'wasm').kernelFunc;
  const upright = (tensor: TensorInfo, transposed: unknown): TensorInfo => {
    const x = { dataId: tensor.dataId, dtype: tensor.dtype, shape: [count, ...tensor.shape.slice(-2)] };
    if (transposed) return transpose({ backend, inputs: { x }, attrs: { perm: [0, 2, 1] } }) as TensorInfo;
    backend.incRef(x.dataId);
    return x;
  };
  /** Frees its operands. */
  const multiply = (left: TensorInfo, right: TensorInfo): TensorInfo => {
    const plain = { transposeA: false, transposeB: false };
    const product = stock({ backend, inputs: { a: left, b: right }, attrs: plain }) as TensorInfo;
    backend.disposeData(left.dataId);
    backend.disposeData(right.dataId);
    return product;
  };

  const left = upright(a, attrs.transposeA);
  const right = upright(b, attrs.transposeB);
  const shape = [...stackShape, rows, columns];
  if (count === 1) return { ...multiply(left, right), shape };

  const out = backend.makeOutput(shape, 'float32');
  for (let index = 0; index < count; index++) {
    const product = multiply(matrixAt(backend, left, index), matrixAt(backend, right, index));
    backend.typedArrayFromHeap(out).set(backend.typedArrayFromHeap(product), index * rows * columns);
    backend.disposeData(product.dataId);
  }
  backend.disposeData(left.dataId);
  backend.disposeData(right.dataId);
  return out;
}

/** A copy of one matrix of a stack. */
function matrixAt(backend: BackendWasm, stack: TensorInfo, index: number): TensorInfo {
  const matrix = backend.makeOutput(stack.shape.slice(1), 'float32');
  // Views are taken after allocating, because an allocation can grow the heap and detach them.
  const values = backend.typedArrayFromHeap(matrix);
  values.set(backend.typedArrayFromHeap(stack).subarray(index * values.length, (index + 1) * values.length));
  return matrix;
}
