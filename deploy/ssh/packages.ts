// Which installed packages a host needs, and where each goes in its copy.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { OperationError } from '#shared/util/errors';
import type { Platform } from './messages.ts';

export interface Package {
  name: string;
  version: string;
  /** Undefined for another platform's package, which npm did not install here. */
  source?: string;
  /** Within the copy. */
  place: string;
}

interface Manifest {
  version: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

const PLATFORM_SUFFIX =
  /[/-](aix|android|darwin|\w+bsd|linux|openharmony|sunos|win32)-(\w+)(?:-(gnu|musl)?\w*)?$/;

export const platformName = ({ os, cpu, libc }: Platform): string =>
  [os, cpu, libc].filter(Boolean).join('-');

/** By its name, since a package that is not installed has no manifest to ask. */
export function suits(name: string, platform: Platform): boolean {
  const [, os, cpu, libc = platform.libc] = PLATFORM_SUFFIX.exec(name) ?? [];
  return os === undefined || (os === platform.os && cpu === platform.cpu && libc === platform.libc);
}

const manifestOf = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function installedFor(folder: string, name: string): string | undefined {
  const candidate = join(folder, 'node_modules', name);
  if (existsSync(join(candidate, 'package.json'))) return realpathSync(candidate);
  return dirname(folder) === folder ? undefined : installedFor(dirname(folder), name);
}

function seenFrom(placed: Map<string, Package>, place: string, name: string): Package | undefined {
  const found = placed.get(posix.join(place, 'node_modules', name));
  return found ?? (place === '.' ? undefined : seenFrom(placed, posix.dirname(place), name));
}

/** The package at `root`, then its production dependencies, however this machine's installer laid them out. */
export function packagesFor(root: string, platform: Platform): Package[] {
  const own = { name: 'pairgrid', version: manifestOf(root).version, source: root, place: '.' };
  const placed = new Map<string, Package>([[own.place, own]]);
  for (const parent of placed.values()) {
    if (!parent.source) continue;
    const { dependencies, optionalDependencies: optional = {} } = manifestOf(parent.source);
    for (const [name, range] of Object.entries({ ...dependencies, ...optional })) {
      if (name.startsWith('@types/') || (name in optional && !suits(name, platform))) continue;
      const source = installedFor(parent.source, name);
      if (!source && !(name in optional))
        throw new OperationError(`This pairgrid lacks the package ${name}. Install it again.`);
      if (!source && !PLATFORM_SUFFIX.test(name)) continue;
      const version = source ? manifestOf(source).version : range;
      const seen = seenFrom(placed, parent.place, name);
      if (seen?.version === version) continue;
      const place = posix.join(seen ? parent.place : '.', 'node_modules', name);
      placed.set(place, { name, version, source, place });
    }
  }
  return [...placed.values()];
}
