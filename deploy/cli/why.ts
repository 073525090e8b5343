import { screenOf } from '#coordinator/console/terminal/layout';
import { renderWhy } from '#coordinator/console/terminal/why';
import { InputError } from '#shared/errors';
import { jsonText } from '#shared/text';
import { findPool } from '../client/find-pool.ts';
import { PoolClient } from '../client/pool-client.ts';

interface WhyOptions {
  url?: string;
  json?: boolean;
  system?: string;
  seed?: number;
  config?: string[];
}

export async function why(id: string, { url, json, system, seed, config = [] }: WhyOptions): Promise<void> {
  const malformed = config.find((setting) => !/^[^=]+=./.test(setting));
  if (malformed) throw new InputError(`--config needs key=value, such as lr=0.003, but got "${malformed}".`);
  const query = new URLSearchParams(config.map((setting): [string, string] => ['config', setting]));
  if (system !== undefined) query.set('system', system);
  if (seed !== undefined) query.set('seed', String(seed));
  const stories = await new PoolClient(findPool(url)).shards(id, query);
  process.stdout.write(json ? jsonText(stories) : renderWhy(screenOf(process.stdout), stories));
}
