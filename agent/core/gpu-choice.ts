// Which of a machine's GPUs an agent may use: those inside both CUDA_VISIBLE_DEVICES and --gpus.
import type { Gpu } from './nvidia-output.ts';

/** The id of a card that only WebGPU can reach. */
export const WEBGPU_ID = 'webgpu';

export interface GpuLimits {
  /** CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER, as inherited. */
  visible?: string;
  order?: string;
  /** --gpus */
  chosen?: string;
}

export interface GpuChoice {
  gpus: Gpu[];
  allowsWebgpu: boolean;
  /** Each has its cause and its fix. */
  problems: string[];
  doubts: string[];
}

const NOTHING = /^(|none|-1|NoDevFiles|void)$/i;

const entriesOf = (list: string): string[] => list.split(',').map((entry) => entry.trim());

/** By number, or by as much of a UUID as is unique. A card stands for all its slices. */
function namedBy(entry: string, gpus: readonly Gpu[]): Gpu[] {
  if (/^\d+$/.test(entry)) return gpus.filter(({ index }) => index === Number(entry));
  if (!/^(GPU|MIG)-./.test(entry)) return [];
  const key = entry.startsWith('GPU') ? 'card' : 'id';
  const matches = gpus.filter((gpu) => gpu[key].startsWith(entry));
  return new Set(matches.map((gpu) => gpu[key])).size === 1 ? matches : [];
}

function listing(gpus: readonly Gpu[]): string {
  if (gpus.length === 0) return 'nvidia-smi lists none.';
  return `It has ${gpus.map(({ index, id, name }) => `${index} (${name}, ${id})`).join('; ')}.`;
}

/** As in CUDA, an entry that names no GPU ends the list. */
function inherited(all: readonly Gpu[], visible: string | undefined, problems: string[]): Gpu[] {
  if (visible === undefined) return [...all];
  const named: Gpu[] = [];
  for (const entry of entriesOf(visible)) {
    const gpus = namedBy(entry, all);
    if (gpus.length === 0 && !NOTHING.test(entry) && all.length > 0) {
      problems.push(
        `CUDA_VISIBLE_DEVICES names "${entry}", which is no GPU of this machine, so that entry and any after it are ignored. ${listing(all)} Correct the variable, or unset it.`,
      );
    }
    if (gpus.length === 0) break;
    named.push(...gpus);
  }
  return [...new Set(named)];
}

function picked(all: readonly Gpu[], allowed: Gpu[], entries: string[], problems: string[]): Gpu[] {
  const named = entries.flatMap((entry) => {
    const gpus = namedBy(entry, all);
    if (gpus.length === 0)
      problems.push(
        `--gpus names "${entry}", which is no GPU of this machine. ${listing(all)} Correct the flag.`,
      );
    else if (!gpus.some((gpu) => allowed.includes(gpu)))
      problems.push(`--gpus names "${entry}", which CUDA_VISIBLE_DEVICES leaves out. Change one of the two.`);
    return gpus;
  });
  return allowed.filter((gpu) => named.includes(gpu));
}

function numberingDoubts(all: readonly Gpu[], { visible = '', order }: GpuLimits): string[] {
  const models = new Set(all.filter(({ isSlice }) => !isSlice).map(({ name }) => name));
  if (models.size <= 1 || order === 'PCI_BUS_ID' || !/(^|,)\s*\d/.test(visible)) return [];
  return [
    "The numbers in CUDA_VISIBLE_DEVICES are read as nvidia-smi's, but CUDA may number cards of different models otherwise. Give UUIDs, or set CUDA_DEVICE_ORDER=PCI_BUS_ID.",
  ];
}

export function chooseGpus(all: readonly Gpu[], limits: GpuLimits): GpuChoice {
  const { visible, chosen = 'all' } = limits;
  const problems: string[] = [];
  const allowed = inherited(all, visible, problems);
  const entries = entriesOf(chosen);
  const named = entries.filter((entry) => entry !== WEBGPU_ID && !NOTHING.test(entry));
  return {
    gpus: chosen === 'all' ? allowed : picked(all, allowed, named, problems),
    allowsWebgpu: entries.includes(WEBGPU_ID) || (chosen === 'all' && visible === undefined),
    problems,
    doubts: numberingDoubts(all, limits),
  };
}
