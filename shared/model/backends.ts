// What a TypeScript track can train on.

export const backendNames = ['tensorflow', 'webgpu', 'wasm'] as const;

export type BackendName = (typeof backendNames)[number];
