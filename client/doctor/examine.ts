// What `doctor` finds on this machine. The fields are those of its --json.
import { totalmem } from 'node:os';
import { json } from 'node:stream/consumers';
import { isInstalled, probeBackend } from '#agent/backends';
import {
  CardWatch,
  findPython,
  type Hardware,
  installedVersions,
  isShard,
  nvidiaGpus,
  OwnerWatch,
  processorName,
  type Survey,
} from '#agent/machine';
import { type BackendName, backendNames } from '#shared/model/backends';
import { type GpuStatus, gpuStatus } from '#shared/model/devices';
import { MiB, timing } from '#shared/model/limits';
import { pauseFile } from '#shared/node/folders';
import { VERSION } from '#shared/node/installation';
import { request } from '#shared/node/request';
import { messageOf } from '#shared/util/errors';
import type { Identity } from '#shared/wire/api';
import { formatAddress } from '#shared/wire/invite';
import { findPool, ownInvite } from '../pool/find-pool.ts';

export interface Device extends GpuStatus {
  kind: 'gpu' | 'cpu';
  /** What trains TypeScript tracks on it. */
  backend: string | null;
}

export interface Check {
  name: string;
  /** Something that is `missing` is optional. */
  state: 'ok' | 'missing' | 'broken';
  /** Unless it is ok, with the fix. */
  detail: string;
}

export interface Findings {
  version: string;
  devices: Device[];
  backends: Check[];
  python: Check;
  coordinator: Check;
  /** Why this machine's agents take no work now, as far as that is no flag of theirs. */
  paused: string | null;
  problems: string[];
  advice: string[];
}

async function examineDevices(hardware: Hardware, problems: string[]): Promise<Device[]> {
  const watch = new CardWatch({
    gpus: nvidiaGpus(hardware),
    runnersOn: () => 0,
    isShard,
    onChange() {},
    onProblem: (problem) => problem && problems.push(problem),
  });
  await watch.refresh();
  const conditions = watch.conditions();
  const processor = {
    id: 'cpu',
    name: processorName(),
    memoryMib: Math.round(totalmem() / MiB),
    backend: hardware.cpuBackend,
  };
  return [...hardware.gpus, processor].map((device) => ({
    ...gpuStatus(device, conditions),
    kind: device === processor ? 'cpu' : 'gpu',
    backend: device.backend?.label ?? null,
  }));
}

const SERVES = { tensorflow: 'an NVIDIA card', webgpu: 'an Apple, AMD or Intel card', wasm: 'the CPU' };

async function examineBackend(name: BackendName, { gpus }: Hardware): Promise<Check> {
  if (!isInstalled(name))
    return {
      name,
      state: 'missing',
      detail: `Not installed. To train tracks on ${SERVES[name]}: pairgrid setup ${name}`,
    };
  const probe =
    gpus.find((gpu) => gpu.backend?.backend === name)?.backend ??
    (await probeBackend(name, { fresh: name !== 'wasm' }));
  if (!probe.ok) return { name, state: 'broken', detail: probe.problem };
  const noGpu = probe.whyNoGpu ? ` That is no GPU. ${probe.whyNoGpu}` : '';
  return {
    name,
    state: 'ok',
    detail: `${probe.label} passed its self-test on ${probe.device ?? 'the CPU'}.${noGpu}`,
  };
}

async function examinePython(chosen: string | undefined): Promise<Check> {
  const name = 'python';
  try {
    const python = await findPython(chosen);
    if (!python)
      return {
        name,
        state: 'missing',
        detail:
          'None found. For Python studies, activate an environment with 3.8 or later, or give --python.',
      };
    const versions = Object.entries(await installedVersions(python.path)).map((pair) => pair.join(' '));
    return { name, state: 'ok', detail: `${python.path}: ${versions.join(', ')}` };
  } catch (error) {
    return { name, state: 'broken', detail: messageOf(error) };
  }
}

async function examineLink(url: string | undefined): Promise<Check> {
  const name = 'coordinator';
  try {
    if (url === undefined && !process.env.PAIRGRID_URL && !ownInvite())
      return {
        name,
        state: 'missing',
        detail: 'No pool is set. To join one, put its invite in PAIRGRID_URL. "pairgrid run" needs none.',
      };
    const invite = findPool(url);
    const startedAtMs = performance.now();
    const signal = AbortSignal.timeout(timing.connectTimeoutMs);
    const { version, role } = (await json(await request(invite, 'GET', '/whoami', { signal }))) as Identity;
    const took = `${Math.round(performance.now() - startedAtMs)} ms`;
    const differs =
      version === VERSION ? '' : ` This is ${VERSION}; install one version on both to run tracks.`;
    return {
      name,
      state: 'ok',
      detail: `pairgrid ${version} at ${formatAddress(invite)} answered in ${took}. The role is ${role}.${differs}`,
    };
  } catch (error) {
    return { name, state: 'broken', detail: messageOf(error) };
  }
}

export async function examine(
  { hardware, withheld, problems: found }: Survey,
  options: { url?: string; python?: string },
): Promise<Findings> {
  const problems = [...found.flags, ...found.devices, ...found.backends];
  const owner = new OwnerWatch({ pauseFile: pauseFile() });
  // First, since a self-test on a card would look like its owner.
  const devices = await examineDevices(hardware, problems);
  const [python, coordinator, backends] = await Promise.all([
    examinePython(options.python),
    examineLink(options.url),
    Promise.all(backendNames.map((name) => examineBackend(name, hardware))),
    owner.refresh(),
  ]);
  const advice = [
    ...found.advice,
    ...withheld.map(({ id, name }) => `${name} (${id}) is left out by CUDA_VISIBLE_DEVICES or --gpus.`),
    ...(hardware.pinsGpus
      ? []
      : ['There is no nvidia-smi on PATH. If this machine has an NVIDIA card, install its driver.']),
  ];
  const isNew = (problem: string): boolean => !backends.some(({ detail }) => detail === problem);
  return {
    version: VERSION,
    devices,
    backends,
    python,
    coordinator,
    paused: owner.paused,
    problems: problems.filter(isNew),
    advice,
  };
}
