// Starts tfjs's WebGPU backend on Dawn, the implementation in Chrome.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Tf } from '#tracks/kit/training/tf';
import { BackendError, PARTS } from '../../core/backend-protocol.ts';
import type { Started } from './backend.ts';
import { commonJsLoader } from './common-js.ts';
import { registerGradients } from './gradients.ts';
import { type AdapterInfo, describeAdapter } from './webgpu-adapter.ts';
import { guard, type WebgpuBackend } from './webgpu-guards.ts';

const require = createRequire(import.meta.url);

export async function startWebgpu(folder: string): Promise<Started> {
  const dawn = await import(pathToFileURL(join(folder, PARTS.dawn, 'index.js')).href);
  const dawnVersion: string = require(join(folder, PARTS.dawn, 'package.json')).version;
  const gpu = dawn.create([]);
  // Asked once, so that the adapter that is described is the one that trains.
  const adapter: { info: AdapterInfo } | null = await gpu.requestAdapter({
    powerPreference: 'high-performance',
  });
  if (!adapter) throw new BackendError('NO_ADAPTER', 'WebGPU found no adapter.');

  Object.assign(globalThis, dawn.globals);
  // Node has a `navigator` only from version 21. Dawn lives as long as something refers to `gpu`.
  const scope = globalThis as { navigator?: object };
  scope.navigator ??= {};
  Object.assign(scope.navigator, { gpu: { instance: gpu, requestAdapter: async () => adapter } });

  const tf: Tf = require('@tensorflow/tfjs-core');
  tf.env().set('PROD', true);
  commonJsLoader({ '@tensorflow/tfjs-core': tf })(
    join(folder, PARTS.tfjsWebgpu, 'dist/tf-backend-webgpu.node.js'),
  );
  // Average pooling's is wrong wherever there is padding. The others have five dimensions, which the guard refuses.
  registerGradients(tf, /AvgPool|Conv3D|Pool3D/);

  // Called here, because `setBackend` would swallow the reason for a failure.
  const backend = await tf.findBackendFactory('webgpu')();
  guard(backend as unknown as WebgpuBackend);
  tf.removeBackend('webgpu');
  tf.registerBackend('webgpu', () => backend);
  await tf.setBackend('webgpu');

  const device = {
    ...describeAdapter(adapter.info),
    label: `tfjs-webgpu ${tf.version_core}, Dawn ${dawnVersion}`,
  };
  return { tf, device, details: { dawn: dawnVersion, device: device.name } };
}
