import { PoolClient } from '#shared/node/pool-client';
import { jsonText } from '#shared/util/text';
import { findPool } from '../pool/find-pool.ts';
import { screenOf } from '../terminal/layout.ts';
import { renderPool } from '../terminal/pool.ts';

export async function status(options: { url?: string; json?: boolean }): Promise<void> {
  const pool = await new PoolClient(findPool(options.url)).status();
  process.stdout.write(options.json ? jsonText(pool) : renderPool(screenOf(process.stdout), pool));
}
