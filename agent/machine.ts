// What this machine has and lends, for the commands that start agents or examine it.
export { WEBGPU_ID } from './core/gpu-choice.ts';
export { parseHours } from './core/hours.ts';
export { launchOf } from './io/launch.ts';
export { CardWatch } from './io/machine/card-watch.ts';
export {
  findNvidia,
  type Hardware,
  type LentGpu,
  type Nvidia,
  nvidiaGpus,
  type Survey,
  surveyHardware,
} from './io/machine/hardware.ts';
export { type Machine, threadsPerSlot } from './io/machine/machine.ts';
export { NvidiaSmi } from './io/machine/nvidia-smi.ts';
export { describeOffer, processorName, type Terms } from './io/machine/offer.ts';
export { isPaused, OwnerWatch, pauseAgents, resumeAgents } from './io/machine/owner-watch.ts';
export { isShard } from './io/machine/proc.ts';
export { findPython, installedVersions, type Python } from './io/machine/python.ts';
export { Processes } from './io/processes.ts';
