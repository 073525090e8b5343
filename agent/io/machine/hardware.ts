// Finds what this machine can lend: its GPUs, and the backend that trains tracks on each of them and on its processor.

import type { BackendName } from '#shared/model/backends';
import { messageOf } from '#shared/util/errors';
import { chooseGpus, WEBGPU_ID } from '../../core/gpu-choice.ts';
import type { CardReading, Gpu } from '../../core/nvidia-output.ts';
import { isInstalled, type OkProbe, probeBackend } from '../backends/probe.ts';
import { NoNvidiaSmi, NvidiaSmi } from './nvidia-smi.ts';

export interface LentGpu extends Gpu {
  /** Without one, it runs only commands and Python. */
  backend?: OkProbe;
}

export interface Hardware {
  gpus: LentGpu[];
  cpuBackend?: OkProbe;
  /** Without nvidia-smi, a script's choice of GPU is left to it and to the inherited variables. */
  pinsGpus: boolean;
}

export interface Survey {
  hardware: Hardware;
  /** The NVIDIA GPUs that --gpus or CUDA_VISIBLE_DEVICES leave out. */
  withheld: Gpu[];
  /** Each has its cause and its fix. `flags` are the user's own mistakes, and `advice` is no fault at all. */
  problems: { flags: string[]; devices: string[]; backends: string[]; advice: string[] };
}

export interface SurveyOptions {
  /** `none` where no track will run. */
  backend: BackendName | 'auto' | 'none';
  gpus?: string;
  /** Repeats the self-tests that have passed before. */
  fresh?: boolean;
}

export interface Nvidia {
  gpus: Gpu[];
  readings: CardReading[];
  isAbsent?: boolean;
  problem?: string;
}

/** Never rejects. */
export async function findNvidia(): Promise<Nvidia> {
  try {
    return await new NvidiaSmi().discover();
  } catch (error) {
    if (error instanceof NoNvidiaSmi) return { gpus: [], readings: [], isAbsent: true };
    const problem = `${messageOf(error)} No NVIDIA GPU is used until it answers and pairgrid is started again.`;
    return { gpus: [], readings: [], problem };
  }
}

/** Each model is tested once, on whichever of its cards holds least. */
async function tryTensorflow(
  { hardware, problems }: Survey,
  { readings }: Nvidia,
  fresh?: boolean,
): Promise<void> {
  const readingOf = (gpu: Gpu): CardReading | undefined => readings.find(({ uuid }) => uuid === gpu.card);
  const usedMib = (gpu: Gpu): number => readingOf(gpu)?.memoryUsedMib ?? 0;
  const tested = new Set<string>();
  for (const gpu of hardware.gpus.toSorted((a, b) => usedMib(a) - usedMib(b))) {
    if (tested.has(gpu.name)) continue;
    tested.add(gpu.name);
    const driver = readingOf(gpu)?.driver ?? null;
    const probe = await probeBackend('tensorflow', { gpu: { id: gpu.id, model: gpu.name, driver }, fresh });
    if (probe.ok && probe.isGpu)
      for (const twin of hardware.gpus) if (twin.name === gpu.name) twin.backend = probe;
    if (!probe.ok || !probe.isGpu)
      problems.backends.push(
        `TensorFlow does not train on ${gpu.name}. ${probe.ok ? probe.whyNoGpu : probe.problem}`,
      );
  }
}

/** Returns the backend if it is a software renderer, which is one more way to use the processor. */
async function tryWebgpu(
  { hardware, problems }: Survey,
  nvidia: Nvidia,
  allowsWebgpu: boolean,
  fresh?: boolean,
): Promise<OkProbe | undefined> {
  const probe = await probeBackend('webgpu', { fresh });
  const [first] = hardware.gpus;
  if (!probe.ok) {
    problems.backends.push(probe.problem);
  } else if (!probe.isGpu) {
    problems.advice.push(`WebGPU has no GPU here. ${probe.whyNoGpu}`);
    return probe;
  } else if (probe.vendor === 'nvidia' && !nvidia.isAbsent) {
    // WebGPU takes no UUID, so its card is known only where there is no other.
    if (first && !first.isSlice && nvidia.gpus.length === 1) first.backend ??= probe;
    else if (first)
      problems.backends.push(
        'WebGPU cannot be kept to one of several NVIDIA cards. Use "pairgrid setup tensorflow".',
      );
  } else if (allowsWebgpu) {
    const name = probe.device ?? 'WebGPU adapter';
    hardware.gpus.push({
      id: WEBGPU_ID,
      card: WEBGPU_ID,
      index: -1,
      name,
      memoryMib: null,
      isSlice: false,
      backend: probe,
    });
  } else {
    problems.advice.push(`${probe.device} is not lent. To lend it, add "${WEBGPU_ID}" to --gpus.`);
  }
  return undefined;
}

/** A backend that was asked for by name is never replaced by another. */
async function findBackends(
  survey: Survey,
  nvidia: Nvidia,
  allowsWebgpu: boolean,
  { backend, fresh }: SurveyOptions,
): Promise<void> {
  if (backend === 'none') return;
  const { hardware, problems } = survey;
  const uses = (name: BackendName): boolean => backend === name || (backend === 'auto' && isInstalled(name));
  if (uses('tensorflow') && isInstalled('tensorflow')) await tryTensorflow(survey, nvidia, fresh);
  const software = uses('webgpu') ? await tryWebgpu(survey, nvidia, allowsWebgpu, fresh) : undefined;
  const onProcessor =
    backend === 'webgpu' ? software : await probeBackend(backend === 'auto' ? 'wasm' : backend, { fresh });
  if (onProcessor?.ok) hardware.cpuBackend = onProcessor;
  else if (onProcessor) problems.backends.push(onProcessor.problem);
  if (backend === 'auto' && !isInstalled('tensorflow') && hardware.gpus.some((gpu) => !gpu.backend))
    problems.advice.push(
      'TypeScript tracks train on the CPU. To use the NVIDIA GPUs for them, run "pairgrid setup tensorflow".',
    );
}

export async function surveyHardware(options: SurveyOptions, findingNvidia = findNvidia()): Promise<Survey> {
  const nvidia = await findingNvidia;
  const { CUDA_VISIBLE_DEVICES: visible, CUDA_DEVICE_ORDER: order } = process.env;
  const choice = chooseGpus(nvidia.gpus, { visible, order, chosen: options.gpus });
  const survey: Survey = {
    hardware: {
      gpus: choice.gpus.map((gpu) => ({ ...gpu })),
      pinsGpus: !nvidia.isAbsent || (options.gpus ?? 'all') !== 'all',
    },
    withheld: nvidia.gpus.filter((gpu) => !choice.gpus.includes(gpu)),
    problems: {
      // Without an answer from nvidia-smi, no id is known to be wrong.
      flags: nvidia.problem ? [] : choice.problems,
      devices: nvidia.problem ? [nvidia.problem] : [],
      backends: [],
      advice: choice.doubts,
    },
  };
  await findBackends(survey, nvidia, choice.allowsWebgpu, options);
  return survey;
}

export const nvidiaGpus = ({ gpus }: Hardware): LentGpu[] => gpus.filter(({ id }) => id !== WEBGPU_ID);

/** Repeats the self-test of the backend on a device. If it now fails, that backend is taken off, and this says why. */
export async function withdrawIfBroken(
  hardware: Hardware,
  gpuId: string | undefined,
): Promise<string | undefined> {
  const gpu = hardware.gpus.find(({ id }) => id === gpuId);
  const used = gpu ? gpu.backend : hardware.cpuBackend;
  if (!used) return 'Its backend has already been withdrawn.';
  if (used.backend === 'wasm') return undefined;
  const probe = await probeBackend(used.backend, {
    gpu: gpu && { id: gpu.id, model: gpu.name, driver: null },
    fresh: true,
  });
  // A card that its other shards have filled is not broken.
  if (probe.ok ? probe.isGpu === used.isGpu && probe.device === used.device : probe.outOfMemory)
    return undefined;
  if (gpu) gpu.backend = undefined;
  else hardware.cpuBackend = undefined;
  return probe.ok ? (probe.whyNoGpu ?? `${used.label} now starts on another device.`) : probe.problem;
}
