// The secrets of studies under way. They are in private files beside the ledger, so that a restart does not lose them
// and no backup holds them.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Secrets } from '#shared/model/shard';
import { makePrivateFolder, writePrivateFile } from '#shared/node/home';

/** By study. A plain Map will do for a coordinator that is never restarted. */
export interface SecretStore {
  get(studyId: string): Secrets | undefined;
  set(studyId: string, secrets: Secrets): void;
  delete(studyId: string): void;
  keys(): Iterable<string>;
}

export function secretFiles(folder: string): SecretStore {
  const fileOf = (studyId: string): string => join(folder, studyId);
  return {
    get: (studyId) =>
      existsSync(fileOf(studyId)) ? JSON.parse(readFileSync(fileOf(studyId), 'utf8')) : undefined,
    set(studyId, secrets) {
      makePrivateFolder(folder);
      writePrivateFile(fileOf(studyId), JSON.stringify(secrets));
    },
    delete: (studyId) => rmSync(fileOf(studyId), { force: true }),
    keys: () => (existsSync(folder) ? readdirSync(folder) : []),
  };
}
