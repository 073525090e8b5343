// The studies that `run` has made in this home, through a coordinator that runs none of them.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { LocalCoordinator } from '#coordinator/coordinator';
import { STATE_FILES } from '#coordinator/identity';
import type { Study } from '#shared/model/study';
import { localFolder, originIdOfRunFolder, runFolder, runsFolder } from '#shared/node/folders';

const runFolderNames = (): string[] => (existsSync(runsFolder()) ? readdirSync(runsFolder()) : []);

export const hasLocalHistory = (): boolean =>
  [localFolder(), ...runFolderNames().map((name) => join(runsFolder(), name))].some((folder) =>
    existsSync(join(folder, STATE_FILES.ledger)),
  );

/** Undefined, with nothing loaded or made, in a home where nothing has run. */
export async function openLocalHistory(): Promise<LocalCoordinator | undefined> {
  if (!hasLocalHistory()) return undefined;
  const [{ startLocalCoordinator }, { createLog }] = await Promise.all([
    import('#coordinator/coordinator'),
    import('#shared/node/log'),
  ]);
  return startLocalCoordinator(createLog().child({}, { level: 'error' }));
}

/** That of the study file that a stored study came from, whose agents may still hold some of its results. */
export function runFolderOfStored({ about }: Study): string {
  const name = runFolderNames().find((each) => about.origin?.startsWith(originIdOfRunFolder(each)));
  return name === undefined ? runFolder('stored') : join(runsFolder(), name);
}
