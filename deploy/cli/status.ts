import { screenOf } from '#coordinator/console/terminal/layout';
import { renderPool } from '#coordinator/console/terminal/pool';
import { jsonText } from '#shared/text';
import { findPool } from '../client/find-pool.ts';
import { PoolClient } from '../client/pool-client.ts';

export async function status(options: { url?: string; json?: boolean }): Promise<void> {
  const pool = await new PoolClient(findPool(options.url)).status();
  process.stdout.write(options.json ? jsonText(pool) : renderPool(screenOf(process.stdout), pool));
}
