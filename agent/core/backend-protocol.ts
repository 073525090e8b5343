// What the agent, `setup` and the processes that load a backend agree on. It loads no TensorFlow.
import type { BackendName } from '#shared/model/backends';

/** The environment variables that tell a process what to load. With none, it loads wasm. */
export interface BackendVariables {
  PAIRGRID_RUNNER_BACKEND?: BackendName;
  /** The folder that `setup` filled. */
  PAIRGRID_RUNNER_INSTALL?: string;
  /** The `Device.name` that passed the self-test. Any other is refused. */
  PAIRGRID_RUNNER_DEVICE?: string;
  /** The file that remembers that pass. */
  PAIRGRID_RUNNER_PASS?: string;
}

/** What an install's folder holds. */
export const PARTS = {
  tfjsNode: 'tfjs-node-gpu',
  binding: 'tfjs_binding.node',
  libtensorflow: 'libtensorflow',
  tfjsWebgpu: 'tfjs-backend-webgpu',
  dawn: 'webgpu',
} as const;

/** What a backend says of itself once it has started. */
export interface Device {
  /** `CPU`, `GPU` or a WebGPU adapter with its driver. */
  name: string;
  isGpu: boolean;
  vendor?: string;
  /** The backend and its version. */
  label: string;
}

/** A checking process writes JSON lines here, apart from whatever native code prints. */
export const CHECK_FD = 3;

/** A failure whose cause pairgrid itself knows. */
export class BackendError extends Error {
  readonly code: 'NO_ADAPTER' | 'GPU_OUT_OF_MEMORY';

  constructor(code: BackendError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export const isGpuOutOfMemory = (error: unknown): boolean =>
  error instanceof BackendError && error.code === 'GPU_OUT_OF_MEMORY';

/** What a checking process threw. */
export interface CheckError {
  error: string;
  code?: BackendError['code'];
}

/** `device` comes first, so that it is known even if the process then crashes. */
export type SelfTestReply = { device: Device } | { wrong: string[] } | CheckError;

/** One for each track, with its metrics named `system.metric`. */
export type AgreementReply = { track: string; metrics: Record<string, number | string> } | CheckError;
