// The studies that `run` has made in this home, each path in a ledger of its own.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger, STATE_FILES } from '#coordinator/storage';
import { runsFolder } from '#shared/node/folders';

export function findOwnRun<Found>(
  id: string,
  read: (ledger: Ledger, folder: string) => Found,
): Found | undefined {
  for (const name of existsSync(runsFolder()) ? readdirSync(runsFolder()) : []) {
    const folder = join(runsFolder(), name);
    if (!existsSync(join(folder, STATE_FILES.ledger))) continue;
    const ledger = new Ledger(join(folder, STATE_FILES.ledger));
    try {
      if (ledger.studyRecords(id).length > 0) return read(ledger, folder);
    } finally {
      ledger.database.close();
    }
  }
  return undefined;
}
