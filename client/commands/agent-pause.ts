// agent pause and agent resume: an owner's switch for this machine's agents. It needs no coordinator.
import { isPaused, pauseAgents, resumeAgents } from '#agent/machine';
import { pauseFile } from '#shared/node/folders';
import { durationFlagMs } from './usage.ts';

export function pause(options: { for?: string }): void {
  const until =
    options.for === undefined ? undefined : new Date(Date.now() + durationFlagMs('--for', options.for));
  pauseAgents(pauseFile(), until);
  const end = until ? until.toLocaleString('sv-SE') : '"pairgrid agent resume"';
  process.stdout.write(`This machine's agents give their shards back, and take none until ${end}.\n`);
}

export function resume(): void {
  const wasPaused = isPaused(pauseFile());
  resumeAgents(pauseFile());
  process.stdout.write(`This machine's agents ${wasPaused ? 'take work again' : 'were not paused'}.\n`);
}
