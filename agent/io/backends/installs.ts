// Where `setup` puts the backends, and which install of each is in use.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BackendName } from '#shared/model/backends';
import { pairgridHome } from '#shared/node/home';

export type InstallableName = Exclude<BackendName, 'wasm'>;

/** An install never changes, and a newer one gets a folder of its own, so a running agent keeps what it tested. */
export interface Install {
  /** The name of its folder. */
  id: string;
  /** A hash of what it was made from. */
  recipe: string;
  /** The install that it replaced. */
  previous?: string;
}

export const backendsFolder = (): string =>
  resolve(process.env.PAIRGRID_BACKENDS || join(pairgridHome(), 'backends'));

/** Machines of several kinds may share a home. Versions of Node need no folders: both addons use Node-API. */
export const installsFolder = (name: InstallableName): string =>
  join(backendsFolder(), `${name}-${process.platform}-${process.arch}`);

export const currentInstallFile = (name: InstallableName): string =>
  join(installsFolder(name), 'current.json');

export const folderOf = (name: InstallableName, { id }: Install): string => join(installsFolder(name), id);

export function currentInstall(name: InstallableName): Install | undefined {
  try {
    const install: Install = JSON.parse(readFileSync(currentInstallFile(name), 'utf8'));
    return existsSync(folderOf(name, install)) ? install : undefined;
  } catch {
    return undefined;
  }
}

export const isInstalled = (name: BackendName): boolean =>
  name === 'wasm' || currentInstall(name) !== undefined;
