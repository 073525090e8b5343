// Whether the machine's owner wants work on it now: by their pause, their hours and their battery.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { timing } from '#shared/model/limits';
import { makePrivateFolder, writePrivateFile } from '#shared/node/home';
import { clip } from '#shared/util/text';
import { type Hours, isWithin } from '../../core/hours.ts';
import { isOnBattery } from './battery.ts';

export interface OwnerWishes {
  /** Exists while the machine's agents are paused. It holds the time at which that ends, if it does. */
  pauseFile: string;
  hours?: Hours;
  worksOnBattery?: boolean;
}

export function pauseAgents(pauseFile: string, until: Date | undefined): void {
  makePrivateFolder(dirname(pauseFile));
  writePrivateFile(pauseFile, until?.toISOString() ?? '');
}

export const resumeAgents = (pauseFile: string): void => rmSync(pauseFile, { force: true });

export function isPaused(pauseFile: string): boolean {
  try {
    return existsSync(pauseFile) && !(Date.parse(readFileSync(pauseFile, 'utf8')) <= Date.now());
  } catch {
    // It has just been removed.
    return false;
  }
}

export class OwnerWatch {
  paused: string | null = null;
  readonly #wishes: OwnerWishes;
  #isOnBattery = false;
  #askedPowerAtMs = -Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(wishes: OwnerWishes) {
    this.#wishes = wishes;
  }

  async refresh(): Promise<void> {
    const { pauseFile, hours, worksOnBattery } = this.#wishes;
    const everyMs = timing.batteryPollMs[process.platform === 'linux' ? 'linux' : 'elsewhere'];
    if (!worksOnBattery && performance.now() - this.#askedPowerAtMs >= everyMs) {
      this.#askedPowerAtMs = performance.now();
      this.#isOnBattery = await isOnBattery();
    }
    const now = new Date();
    if (isPaused(pauseFile)) this.paused = 'paused by its owner';
    else if (hours && !isWithin(hours, now.getDay(), 60 * now.getHours() + now.getMinutes()))
      this.paused = `outside its hours, ${clip(hours.written, 100)}`;
    else this.paused = this.#isOnBattery ? 'on battery' : null;
  }

  keepWatching(onChange: () => void): void {
    this.#timer = setInterval(async () => {
      const before = this.paused;
      await this.refresh();
      if (this.paused !== before) onChange();
    }, timing.ownerPollMs).unref();
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
