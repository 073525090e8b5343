// Remembers the self-tests that passed: a file for each device class.
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { BackendName } from '#shared/model/backends';
import { randomId } from '#shared/model/ids';
import { hashData } from '#shared/node/hash';
import { builtFile, kitDigest } from '#shared/node/installation';
import { type Device, PARTS } from '../../core/backend-protocol.ts';
import { backendsFolder } from './installs.ts';

export interface Pass {
  device: Device;
  /** The card's name in TensorFlow's log. */
  card?: string;
  whyNoGpu?: string;
  /** A C++ library that has to be loaded before Node's own. */
  preload?: string;
}

/** libtensorflow lies outside the install, where conda may replace it, and finds CUDA among this machine's files. */
function libraryState(folder: string): unknown {
  const file = `libtensorflow.${process.platform === 'darwin' ? 'dylib' : 'so'}`;
  const library = statSync(join(folder, PARTS.libtensorflow, 'lib', file), { throwIfNoEntry: false });
  const { LD_LIBRARY_PATH, LD_PRELOAD } = process.env;
  return [library?.size, library?.mtimeMs, hostname(), LD_LIBRARY_PATH, LD_PRELOAD];
}

export function passFile(
  name: BackendName,
  folder?: string,
  gpu?: { model: string; driver: string | null },
): string {
  const deviceClass = hashData({
    folder,
    gpu: gpu && [gpu.model, gpu.driver],
    processor: [cpus()[0]?.model, process.platform, process.arch],
    node: process.versions.node,
    kit: kitDigest(),
    test: readFileSync(builtFile('agent/runners/tfjs/self-test.js'), 'utf8'),
    surroundings: name === 'tensorflow' && folder && libraryState(folder),
  });
  return join(backendsFolder(), 'passes', `${name}-${deviceClass.slice(0, 32)}.json`);
}

export function recall(file: string): Pass | undefined {
  try {
    const pass: Pass = JSON.parse(readFileSync(file, 'utf8'));
    return pass.device.label ? pass : undefined;
  } catch {
    return undefined;
  }
}

/** Without a `pass`, forgets. */
export function remember(file: string, pass: Pass | undefined): void {
  // Agents that start together each write their own.
  const draft = `${file}.${randomId()}`;
  try {
    if (pass) {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(pass));
      renameSync(draft, file);
    } else rmSync(file, { force: true });
  } catch {
    // A folder that cannot be written to only costs a self-test at each start.
  }
}
