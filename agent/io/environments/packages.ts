// The packages that an interpreter sees. It is asked once, and again only when a file that holds them has changed.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Environment } from '#shared/model/environment';
import { randomId } from '#shared/model/ids';
import { timing } from '#shared/model/limits';
import { builtFile } from '#shared/node/installation';
import type { Launch } from '../launch.ts';

export type Software = Pick<Environment, 'python' | 'packages'>;

export interface Listing extends Software {
  /** By top-level module, where an editable install has its source. */
  editable: Record<string, string | null>;
  watched: string[];
  stamp: string;
  /** The interpreter that was asked. */
  program: string;
}

function timeOf(path: string): number | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.ctimeMs;
  } catch {
    // A folder on the path that may not be read.
    return undefined;
  }
}

const stampOf = (paths: readonly string[]): string => paths.map(timeOf).join();

export const isFresh = ({ watched, stamp, program }: Listing, python: Launch): boolean =>
  program === python.program && stampOf(watched) === stamp;

/** Like no other machine's, so that nothing is paired or reused on the strength of it. */
const UNKNOWN = `unknown ${randomId()}`;

async function ask({ program, args, env, cwd }: Launch): Promise<Omit<Listing, 'stamp' | 'program'>> {
  try {
    const script = builtFile('agent/io/environments/packages.py');
    const options = { env, cwd, timeout: timing.probeMs, maxBuffer: Infinity, windowsHide: true };
    const { stdout } = await promisify(execFile)(program, [...args, script], options);
    // A site hook may print before it.
    return JSON.parse(stdout.trimEnd().split('\n').at(-1) ?? '');
  } catch {
    return { python: UNKNOWN, packages: {}, editable: {}, watched: [program] };
  }
}

export async function listPackages(python: Launch): Promise<Listing> {
  const startedAtMs = Date.now();
  const found = await ask(python);
  // An install that went on meanwhile may be half seen, so such a listing is never fresh.
  const wasQuiet = found.watched.every(
    (path) => (timeOf(path) ?? 0) < startedAtMs || (timeOf(path) ?? 0) > Date.now() + 1,
  );
  return { ...found, program: python.program, stamp: wasQuiet ? stampOf(found.watched) : '' };
}
