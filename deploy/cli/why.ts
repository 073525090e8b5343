import { screenOf } from '#coordinator/console/terminal/layout';
import { renderWhy } from '#coordinator/console/terminal/why';
import { jsonText } from '#shared/text';
import { findPool } from '../client/find-pool.ts';
import { PoolClient } from '../client/pool-client.ts';
import { type ShardFlags, shardQuery } from './shard-flags.ts';

export async function why(
  id: string,
  { url, json, ...flags }: ShardFlags & { url?: string; json?: boolean },
): Promise<void> {
  const query = shardQuery(flags);
  const stories = await new PoolClient(findPool(url)).shards(id, query);
  process.stdout.write(json ? jsonText(stories) : renderWhy(screenOf(process.stdout), stories));
}
