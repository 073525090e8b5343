// backup and restore.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { backUp, restore as restorePool } from '#coordinator/storage';
import { coordinatorFolder } from '#shared/node/folders';
import { InputError } from '#shared/util/errors';
import { formatBytes, jsonText, oneLine } from '#shared/util/text';

export async function backup(file: string, options: { force?: boolean; json?: boolean }): Promise<void> {
  if (existsSync(file) && !options.force)
    throw new InputError(`${file} exists. Name a new file, or add --force to replace it.`);
  await backUp(coordinatorFolder(), resolve(file));
  const bytes = statSync(file).size;
  const line = `Wrote ${file} (${formatBytes(bytes)}). Keep it private: whoever has it owns the pool.`;
  process.stdout.write(options.json ? jsonText({ file: resolve(file), bytes }) : `${oneLine(line)}\n`);
}

export async function restore(file: string, options: { json?: boolean }): Promise<void> {
  const folder = coordinatorFolder();
  await restorePool(file, folder);
  const line = `Restored the pool into ${folder}. Stop any other copy of it, then start "pairgrid coordinator".`;
  process.stdout.write(options.json ? jsonText({ folder }) : `${oneLine(line)}\n`);
}
