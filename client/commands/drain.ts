import { PoolClient } from '#shared/node/pool-client';
import { count, jsonText, oneLine } from '#shared/util/text';
import { findPool } from '../pool/find-pool.ts';

export async function drain(agent: string, options: { url?: string; json?: boolean }): Promise<void> {
  const status = await new PoolClient(findPool(options.url)).drain(agent);
  const finishing =
    status.running.length > 0 ? `finishes ${count(status.running.length, 'running shard')}, and ` : '';
  process.stdout.write(
    options.json ? jsonText(status) : `${oneLine(status.name)} ${finishing}leaves the pool.\n`,
  );
}
