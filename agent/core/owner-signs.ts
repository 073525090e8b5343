// What, in one reading of a card, suggests that someone else is using it. Each sign needs two facts, because an idle
// desktop holds memory and lists programs, an idle server can show full utilisation, and our own shards do all of that.
import { clip, oneLine } from '#shared/text';
import type { CardProcess, CardReading } from './nvidia-output.ts';

export interface Sign {
  /** The same in each reading that shows the same thing. */
  key: string;
  description: string;
}

/** What pairgrid itself has on the card. */
export interface Presence {
  /** This agent's runners, warm ones included. */
  runners: number;
  /** It has had one until a moment ago, or still has. Readings lag. */
  lately: boolean;
  /** The listed processes that are known to be shards. */
  pids: ReadonlySet<number>;
}

/** The card as it was when it was last free, with nothing of ours on it. */
export interface Baseline {
  pids: readonly (number | null)[];
  unlistedMib: number | null;
}

const DESKTOP_PROGRAM =
  /^(xorg|xwayland|kwin|plasma|gnome-|mutter|sway|hyprland|cosmic-|cinnamon|xdg-|firefox|chrom|msedge|nvidia[ -])|--type=gpu-process/i;
const WINDOWS_ITSELF = /^[a-z]:\\windows\\/i;

/** A window holds less than this, and a CUDA context more. */
const WORKER_MIB = 200;
const BUSY_PERCENT = 30;
const ENCODING_PERCENT = 10;
const HEADLESS_IDLE_MIB = 1024;
const DESKTOP_IDLE_SHARE = 0.5;
const GROWTH_MIB = 1024;

export const programOf = ({ name }: CardProcess): string => name?.replace(/^(?:(?! -).)*[\\/]/, '') ?? '';

const isDesktopProgram = (process: CardProcess): boolean =>
  DESKTOP_PROGRAM.test(programOf(process)) || WINDOWS_ITSELF.test(process.name ?? '');

const isDesktop = (card: CardReading): boolean => card.hasDisplay || card.processes.some(isDesktopProgram);

/** Games and programs in other containers hold memory without being listed. */
export function unlistedMib({ memoryUsedMib, processes }: CardReading): number | null {
  if (memoryUsedMib === null || processes.some(({ memoryMib }) => memoryMib === null)) return null;
  return processes.reduce((rest, { memoryMib }) => rest - (memoryMib ?? 0), memoryUsedMib);
}

/** How many of our runners nvidia-smi does not show under a pid that we know. */
export const unrecognised = ({ runners, pids }: Presence): number => Math.max(0, runners - pids.size);

/** `disguises` says, by program, how many processes one of our unrecognised runners may appear as. */
export function strangersOn(
  card: CardReading,
  ours: Presence,
  baseline: Baseline | undefined,
  disguises: ReadonlyMap<string, number>,
): CardProcess[] {
  const isWorker = ({ pid, memoryMib }: CardProcess): boolean => {
    if (!isDesktop(card)) return true;
    // Windows lists every window and gives no sizes, so there only a newcomer counts, and only while we hide the load.
    return memoryMib === null ? ours.lately && !baseline?.pids.includes(pid) : memoryMib >= WORKER_MIB;
  };
  const others = card.processes.filter(
    (process) => !ours.pids.has(process.pid ?? -1) && !isDesktopProgram(process) && isWorker(process),
  );
  return others.filter((process) => {
    const namesakes = others.filter((other) => programOf(other) === programOf(process));
    return namesakes.length > unrecognised(ours) * (disguises.get(programOf(process)) ?? 0);
  });
}

function processSign(process: CardProcess): Sign {
  const { pid, memoryMib } = process;
  const who = clip(oneLine(programOf(process)), 60) || 'a process';
  const holds = memoryMib === null ? 'is on it' : `holds ${memoryMib} MiB`;
  return { key: `process ${pid}`, description: `${who}${pid === null ? '' : ` (pid ${pid})`} ${holds}` };
}

function loadSigns(card: CardReading): Sign[] {
  const { utilization, encoder, memoryUsedMib, memoryMib, processes } = card;
  const idleMib = isDesktop(card) ? DESKTOP_IDLE_SHARE * (memoryMib ?? Infinity) : HEADLESS_IDLE_MIB;
  const holdsAnything = processes.length > 0 || (memoryUsedMib ?? Infinity) >= WORKER_MIB;
  const signs = {
    load: (utilization ?? 0) >= BUSY_PERCENT && holdsAnything && `it is ${utilization}% busy`,
    encoder: (encoder ?? 0) >= ENCODING_PERCENT && holdsAnything && `its video encoder is ${encoder}% busy`,
    memory: (memoryUsedMib ?? 0) > idleMib && `others hold ${memoryUsedMib} MiB of it`,
  };
  return Object.entries(signs).flatMap(([key, description]) => (description ? [{ key, description }] : []));
}

function growthSigns(card: CardReading, ours: Presence, baseline: Baseline | undefined): Sign[] {
  const [now, before = null] = [unlistedMib(card), baseline?.unlistedMib];
  const accountsForUs = ours.pids.size > 0 && unrecognised(ours) === 0;
  if (!accountsForUs || now === null || before === null || now - before < GROWTH_MIB) return [];
  return [{ key: 'memory', description: `others have taken ${now - before} MiB of it` }];
}

export function signsOfOwner(
  card: CardReading,
  ours: Presence,
  baseline: Baseline | undefined,
  strangers: readonly CardProcess[],
): Sign[] {
  const hidesLoad = ours.lately || ours.pids.size > 0;
  return [
    ...strangers.map(processSign),
    ...(hidesLoad ? growthSigns(card, ours, baseline) : loadSigns(card)),
  ];
}
