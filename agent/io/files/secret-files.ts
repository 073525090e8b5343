import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { listTree } from '#shared/node/archive';
import type { SecretMask } from '../../core/secrets.ts';

async function holdsSecret(file: string, mask: SecretMask): Promise<boolean> {
  const finds = mask.finder();
  for await (const chunk of createReadStream(file)) if (finds(chunk)) return true;
  return false;
}

/** What is under the folder with a secret in its path or its content. */
export async function pathsWithSecrets(folder: string, mask: SecretMask): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, isFolder } of mask.isEmpty ? [] : await listTree(folder, '', 'skip')) {
    if (mask.hide(path) !== path || (!isFolder && (await holdsSecret(join(folder, path), mask))))
      paths.push(path);
  }
  return paths;
}
