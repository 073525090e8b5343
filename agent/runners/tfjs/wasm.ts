// Loads TensorFlow.js on its WebAssembly backend, which runs anywhere with no build.
import { createRequire } from 'node:module';
import type { Tf } from '#tracks/kit/training/tf';
import { registerGradients } from './gradients.ts';
import { registerShortcuts } from './wasm-kernels.ts';

// Both packages are CommonJS in Node. `import` would first scan their megabytes of source for export names.
const require = createRequire(import.meta.url);

let loading: Promise<Tf> | undefined;

/** TensorFlow.js on one thread of the wasm backend. Throws where that cannot start. */
export async function loadWasm(): Promise<Tf> {
  loading ??= start();
  return loading;
}

async function start(): Promise<Tf> {
  const tf: Tf = require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-backend-wasm');
  // wasm lacks most of these gradients, and computes the others wrongly.
  registerGradients(tf, /Conv|Pool|LRN/);
  registerShortcuts(tf);
  // A slot is one core, and the grid gets its parallelism from slots.
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  // Silences tfjs's advice and warnings. Shapes are still checked.
  tf.env().set('PROD', true);
  if (!(await withoutNewCrashHandlers(() => tf.setBackend('wasm')))) {
    throw new Error(
      'The wasm backend of TensorFlow.js did not start. Check that Node has WebAssembly enabled.',
    );
  }
  return tf;
}

/** Emscripten adds handlers that rethrow, which would end the process before the runner's own could report. */
async function withoutNewCrashHandlers<Result>(work: () => Promise<Result>): Promise<Result> {
  const events: NodeJS.EventEmitter = process;
  const before = ['uncaughtException', 'unhandledRejection'].map((name) => ({
    name,
    kept: events.listeners(name),
  }));
  try {
    return await work();
  } finally {
    for (const { name, kept } of before) {
      for (const listener of events.listeners(name)) {
        if (!kept.includes(listener)) events.off(name, listener as () => void);
      }
    }
  }
}
