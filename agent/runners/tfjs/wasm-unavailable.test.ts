// Apart from wasm.test.ts, because tfjs starts a backend once a process.
import { createRequire } from 'node:module';
import { expect, test, vi } from 'vitest';
import { loadWasm } from './wasm.ts';

test('throws when wasm cannot start, although another backend could', async () => {
  const tf = createRequire(import.meta.url)('@tensorflow/tfjs-core');
  tf.registerBackend('spare', () => new tf.KernelBackend());
  vi.stubGlobal('WebAssembly', undefined);

  await expect(loadWasm()).rejects.toThrow('The wasm backend of TensorFlow.js did not start');
});
