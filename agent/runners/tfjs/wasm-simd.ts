// Loads simd/kernels.ts, compiled, into the wasm backend's memory.
import { readFileSync } from 'node:fs';
import type { BackendWasm } from '@tensorflow/tfjs-backend-wasm';
import { builtFile, SIMD_KERNELS } from '#shared/node/installation';

export type Simd = Record<
  'multiply' | 'dots' | 'transpose' | 'sumRows' | 'copyRuns',
  (...numbers: number[]) => void
>;

/** Node's types leave it out. */
declare const WebAssembly: {
  Memory: new () => object;
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Simd };
};

export function loadSimd(backend: BackendWasm): Simd {
  // Emscripten has shortened the names of its exports.
  const { asm } = backend.wasm as unknown as { asm: object };
  const memory = Object.values(asm).find((exported) => exported instanceof WebAssembly.Memory);
  const module = new WebAssembly.Module(readFileSync(builtFile(SIMD_KERNELS)));
  return new WebAssembly.Instance(module, { env: { memory } }).exports;
}
