// doctor --train: what only a physical GPU can show. Each model of card trains for real, and is watched as it does.
import { setTimeout as sleep } from 'node:timers/promises';
import { compareWithWasm, isInstalled, type OkProbe, probeBackend, TOLERANCE } from '#agent/backends';
import type { Hardware, LentGpu } from '#agent/machine';
import { findPython, installedVersions, launchOf, NvidiaSmi, Processes, WEBGPU_ID } from '#agent/machine';
import { timing } from '#shared/model/limits';
import { clip } from '#shared/util/text';
import type { Check, Device } from './examine.ts';

const TORCH_TRIAL = `import time, torch
assert torch.cuda.device_count() == 1, f"PyTorch {torch.__version__} sees {torch.cuda.device_count()} GPUs"
x = torch.full((64,), 3.0, device="cuda", requires_grad=True)
(x * x).sum().backward()
assert x.grad.tolist() == [6.0] * 64, "a gradient is wrong"
time.sleep(2)`;

async function agreement(probe: OkProbe, gpu?: LentGpu): Promise<Check> {
  const name = `${probe.backend} on ${gpu?.name ?? 'the CPU'}`;
  const tracks = await compareWithWasm(probe, { gpuId: gpu?.id === WEBGPU_ID ? undefined : gpu?.id });
  const wrong = tracks.find(({ agrees }) => !agrees);
  if (wrong)
    return {
      name,
      state: 'broken',
      detail: `${wrong.track}: ${wrong.problem} Until that is mended, use --backend wasm.`,
    };
  const worst = Math.max(...tracks.map(({ worstRelative }) => worstRelative)).toExponential(1);
  return {
    name,
    state: 'ok',
    detail: `All ${tracks.length} tracks agree with wasm to ${worst}; the tolerance is ${TOLERANCE}.`,
  };
}

/** The cards on which nvidia-smi shows the process before it ends. */
async function cardsUsedBy(pid: number | undefined, ended: Promise<unknown>): Promise<Set<string>> {
  const cards = new Set<string>();
  const smi = new NvidiaSmi();
  const hasEnded = ended.then(() => true);
  do {
    for (const { uuid, processes } of await smi.read().catch(() => []))
      if (processes.some((process) => process.pid === pid)) cards.add(uuid);
  } while (!(await Promise.race([hasEnded, sleep(timing.cardPollMs.confirming, false)])));
  return cards;
}

async function pinning(gpu: LentGpu, hardware: Hardware, chosenPython: string | undefined): Promise<Check> {
  const name = `PyTorch on ${gpu.name}`;
  const python = await findPython(chosenPython).catch(() => undefined);
  if (!python || !(await installedVersions(python.path)).torch)
    return { name, state: 'missing', detail: 'This Python has no PyTorch. Give one that has with --python.' };
  const processes = new Processes(0);
  const machine = { ...hardware, python, threads: 1, graceMs: 0 };
  let output = '';
  const child = processes.start(
    launchOf(machine, ['python', '-c', TORCH_TRIAL], { gpus: [gpu.id] }),
    (_stream, chunk) => {
      output += chunk;
    },
  );
  const timer = setTimeout(child.kill, timing.selfTestMs);
  const cards = await cardsUsedBy(child.pid, child.ended);
  const { clean, description } = await child.ended;
  clearTimeout(timer);
  processes.close();
  if (!clean) {
    const cause = clip(output.trim().split('\n').at(-1) || `It ${description}`, 300);
    return {
      name,
      state: 'broken',
      detail: `${cause}. Install a CUDA build of PyTorch that suits this card and driver.`,
    };
  }
  if ([...cards].some((card) => card !== gpu.card))
    return {
      name,
      state: 'broken',
      detail: `It was pinned to ${gpu.id}, and ran on ${[...cards].join(' and ')}. Lend no GPUs here: --gpus none.`,
    };
  const seen =
    cards.size > 0
      ? 'nvidia-smi shows it there under its own pid, so shards can be told from other work.'
      : 'nvidia-smi hides its pid, as in a container. Give the container --pid=host, or the agent --dedicated.';
  return { name, state: 'ok', detail: `It trained, pinned to ${gpu.id}. ${seen}` };
}

export async function* trials(
  hardware: Hardware,
  devices: readonly Device[],
  python: string | undefined,
): AsyncGenerator<Check> {
  const isFree = ({ id }: LentGpu): boolean => !devices.some((device) => device.id === id && device.busy);
  for (const name of new Set(hardware.gpus.map((gpu) => gpu.name))) {
    const gpu = hardware.gpus.find((each) => each.name === name && isFree(each));
    if (!gpu) yield { name, state: 'missing', detail: 'Someone is using it. Try again when it is free.' };
    if (gpu?.backend) yield agreement(gpu.backend, gpu);
    if (gpu && gpu.id !== WEBGPU_ID) yield pinning(gpu, hardware, python);
  }
  for (const name of ['tensorflow', 'webgpu'] as const) {
    if (!isInstalled(name) || hardware.gpus.some((gpu) => gpu.backend?.backend === name)) continue;
    const probe = await probeBackend(name);
    if (probe.ok && !probe.isGpu) yield agreement(probe);
  }
}
