// Loads the backend that this process's environment names, on the device that it names.
import { existsSync, rmSync } from 'node:fs';
import { InputError, messageOf } from '#shared/util/errors';
import type { Tf } from '#tracks/kit/training/tf';
import type { BackendVariables, Device } from '../../core/backend-protocol.ts';
import { loadWasm } from './wasm.ts';

export interface Started {
  tf: Tf;
  device: Device;
  /** What a result should record of this backend, beyond its name. */
  details?: Record<string, string>;
}

const variables = process.env as BackendVariables;

/** On whichever device it finds. */
export async function startBackend(): Promise<Started> {
  const { PAIRGRID_RUNNER_BACKEND: name = 'wasm', PAIRGRID_RUNNER_INSTALL: folder = '' } = variables;
  if (name === 'wasm') {
    const tf = await loadWasm();
    return { tf, device: { name: 'CPU', isGpu: false, label: `tfjs-wasm ${tf.version_core}` } };
  }
  if (!existsSync(folder)) throw new Error(`Its install is gone from ${folder}.`);
  if (name === 'tensorflow') return (await import('./tensorflow.ts')).startTensorflow(folder);
  return (await import('./webgpu.ts')).startWebgpu(folder);
}

function refusal(cause: string): InputError {
  const { PAIRGRID_RUNNER_BACKEND: name = 'wasm', PAIRGRID_RUNNER_PASS: pass } = variables;
  try {
    // Or a restarted agent would trust that pass, and fail here again.
    if (pass) rmSync(pass, { force: true });
  } catch {
    // A home that cannot be written to is no reason to hide the cause.
  }
  return new InputError(
    `The ${name} backend ${cause} Run "pairgrid doctor" on this machine for the exact fix, then restart the agent.`,
  );
}

export async function loadBackend(): Promise<{ tf: Tf; isGpu: boolean; runtime: Record<string, string> }> {
  const { tf, device, details } = await startBackend().catch((error) => {
    throw refusal(`no longer starts: ${messageOf(error).replace(/\.?\s*$/, '.')}`);
  });
  const expected = variables.PAIRGRID_RUNNER_DEVICE ?? device.name;
  if (device.name !== expected) {
    const likely = expected === 'GPU' ? 'The card, its driver or a CUDA library' : 'The device or its driver';
    throw refusal(
      `passed its self-test on "${expected}", but has now started on "${device.name}". ${likely} has gone or changed.`,
    );
  }
  return {
    tf,
    isGpu: device.isGpu,
    runtime: { node: process.versions.node, tfjs: tf.version_core, backend: tf.getBackend(), ...details },
  };
}
