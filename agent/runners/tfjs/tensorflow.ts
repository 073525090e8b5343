// Starts tfjs-node-gpu's kernels and binding on tfjs-core. Its own entry point would also load the whole
// @tensorflow/tfjs union, with a second core, for the sake of layers, TensorBoard and saved models.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { KernelBackend } from '@tensorflow/tfjs-core';
import type { Tf } from '#tracks/kit/training/tf';
import { PARTS } from '../../core/backend-protocol.ts';
import type { Started } from './backend.ts';
import { commonJsLoader } from './common-js.ts';
import { registerKernelsAndGradients, type TypeCodes } from './tensorflow-kernels.ts';

const require = createRequire(import.meta.url);

interface Binding extends TypeCodes {
  TF_Version: string;
  isUsingGpuDevice(): boolean;
}

export async function startTensorflow(folder: string): Promise<Started> {
  // TensorFlow sizes its pools by the machine, and not by the share that the agent gave this slot.
  const threads = process.env.OMP_NUM_THREADS;
  if (threads) {
    process.env.TF_NUM_INTRAOP_THREADS ??= threads;
    process.env.TF_NUM_INTEROP_THREADS ??= '1';
  }
  const binding: Binding = require(join(folder, PARTS.binding));

  const tf: Tf = require('@tensorflow/tfjs-core');
  tf.env().set('PROD', true);
  const load = commonJsLoader({
    '@tensorflow/tfjs': tf,
    '@tensorflow/tfjs-core': tf,
    // Only TensorBoard's histograms use it.
    './proto/api_pb': {},
    // Node 24 no longer has these two.
    util: {
      isArray: Array.isArray,
      isNullOrUndefined: (value: unknown) => value === null || value === undefined,
    },
  });
  const dist = join(folder, PARTS.tfjsNode, 'dist');
  load(join(dist, 'register_all_kernels.js'));
  const { NodeJSKernelBackend } = load<{
    NodeJSKernelBackend: new (binding: Binding, packageName: string) => KernelBackend;
  }>(join(dist, 'nodejs_kernel_backend.js'));
  registerKernelsAndGradients(tf, binding);

  const backend = new NodeJSKernelBackend(binding, '@tensorflow/tfjs-node-gpu');
  tf.registerBackend('tensorflow', () => backend);
  await tf.setBackend('tensorflow');

  const isGpu = binding.isUsingGpuDevice();
  const label = `tfjs-node ${tf.version_core}, libtensorflow ${binding.TF_Version}`;
  return {
    tf,
    device: { name: isGpu ? 'GPU' : 'CPU', isGpu, label },
    details: { libtensorflow: binding.TF_Version, device: isGpu ? 'GPU' : 'CPU' },
  };
}
