// pause, resume, cancel and retry.

import { PoolClient } from '#shared/node/pool-client';
import { jsonText, oneLine } from '#shared/util/text';
import type { Steering } from '#shared/wire/api';
import { findPool } from '../pool/find-pool.ts';
import { progressText } from '../terminal/progress.ts';

export async function steer(
  steering: Steering,
  id: string,
  options: { url?: string; json?: boolean },
): Promise<void> {
  const status = await new PoolClient(findPool(options.url)).steer(id, steering);
  process.stdout.write(
    options.json ? jsonText(status) : `${oneLine(`${status.name}: ${progressText(status)}`)}\n`,
  );
}
