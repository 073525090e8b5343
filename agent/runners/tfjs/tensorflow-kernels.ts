// The few kernels and gradients of the TensorFlow backend that are replaced.
import type { Tensor, Tf } from '#tracks/kit/training/tf';
import { registerGradients } from './gradients.ts';

export interface TypeCodes {
  TF_ATTR_TYPE: number;
  TF_FLOAT: number;
}

/** Call it once the stock kernels are registered. */
export function registerKernelsAndGradients(tf: Tf, codes: TypeCodes): void {
  replacePrelu(tf);
  skipWhatChangesNothing(tf);
  registerGradients(tf, /^Relu_/);
  registerReluGradient(tf, codes);
}

/** Gradients reshape and cast whether or not there is need, and each call of the binding costs some 40 µs. */
function skipWhatChangesNothing(tf: Tf): void {
  const share = tf.getKernel(tf.Identity, 'tensorflow').kernelFunc;
  for (const name of [tf.Reshape, tf.Cast]) {
    const config = tf.getKernel(name, 'tensorflow');
    tf.unregisterKernel(name, 'tensorflow');
    tf.registerKernel({
      ...config,
      kernelFunc(call) {
        const { x } = call.inputs as { x: Tensor };
        const { shape = x.shape, dtype = x.dtype } = call.attrs as Partial<Tensor>;
        const isSame = dtype === x.dtype && tf.util.arraysEqual(shape, x.shape);
        return (isSame ? share : config.kernelFunc)(call);
      },
    });
  }
}

/** The one stock kernel that calls chained methods, which only the union adds to tensors. */
function replacePrelu(tf: Tf): void {
  tf.unregisterKernel(tf.Prelu, 'tensorflow');
  tf.registerKernel({
    kernelName: tf.Prelu,
    backendName: 'tensorflow',
    kernelFunc({ inputs }) {
      const { x, alpha } = inputs as Record<'x' | 'alpha', Tensor>;
      return tf.tidy(() => tf.add(tf.relu(x), tf.mul(alpha, tf.minimum(x, 0))));
    },
  });
}

/** tfjs spends nine operations on it, two of them filling arrays in JavaScript. TensorFlow has one. */
function registerReluGradient(tf: Tf, { TF_ATTR_TYPE, TF_FLOAT }: TypeCodes): void {
  type Executor = { executeSingleOutput(name: string, attributes: object[], inputs: unknown[]): Tensor };
  const attributes = [{ name: 'T', type: TF_ATTR_TYPE, value: TF_FLOAT }];
  tf.registerKernel({
    kernelName: 'ReluGrad',
    backendName: 'tensorflow',
    kernelFunc: ({ inputs: { dy, x }, backend }) =>
      (backend as Executor).executeSingleOutput('ReluGrad', attributes, [dy, x]),
  });
  // The operation is linear in `dy`, which is what a gradient of a gradient asks about.
  const gradient =
    (dy: Tensor | Tensor[], [x]: Tensor[]) =>
    (): Tensor =>
      tf.engine().runKernel('ReluGrad', { dy: dy as Tensor, x: x as Tensor });
  tf.registerGradient({
    kernelName: tf.Relu,
    inputsToSave: ['x'],
    gradFunc: (dy, saved) => ({ x: gradient(dy, saved) }),
  });
  tf.registerGradient({
    kernelName: 'ReluGrad',
    inputsToSave: ['x'],
    gradFunc: (dy, saved) => ({ dy: gradient(dy, saved), x: () => tf.zerosLike(saved[0] as Tensor) }),
  });
}
