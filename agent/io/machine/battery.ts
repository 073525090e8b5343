// Whether this machine runs on its battery. Where that cannot be told, it does not.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { timing } from '#shared/model/limits';

const WINDOWS_QUERY =
  'Add-Type -AssemblyName System.Windows.Forms; [System.Windows.Forms.SystemInformation]::PowerStatus.PowerLineStatus';

/** From Linux's folder of power supplies. */
export function drainsBattery(folder: string): boolean {
  const supplies = readdirSync(folder).map((name) => {
    const read = (file: string): string =>
      existsSync(join(folder, name, file)) ? readFileSync(join(folder, name, file), 'utf8').trim() : '';
    // A wireless mouse has a battery too.
    if (read('scope') === 'Device') return 'other';
    if (read('type') === 'Battery') return read('status') === 'Discharging' ? 'draining' : 'other';
    return read('online') === '1' ? 'mains' : 'other';
  });
  return supplies.includes('draining') && !supplies.includes('mains');
}

async function prints(text: string, program: string, ...args: string[]): Promise<boolean> {
  const { stdout } = await promisify(execFile)(program, args, { timeout: timing.probeMs, windowsHide: true });
  return stdout.includes(text);
}

export async function isOnBattery(): Promise<boolean> {
  try {
    if (process.platform === 'darwin') return await prints("'Battery Power'", 'pmset', '-g', 'batt');
    if (process.platform === 'win32')
      return await prints('Offline', 'powershell', '-NoProfile', '-Command', WINDOWS_QUERY);
    return drainsBattery('/sys/class/power_supply');
  } catch {
    return false;
  }
}
