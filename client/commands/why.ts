import { jsonText } from '#shared/util/text';
import { usingStudy } from '../pool/find-study.ts';
import { screenOf } from '../terminal/layout.ts';
import { renderWhy } from '../terminal/why.ts';
import { type ShardFlags, shardQuery } from './shard-flags.ts';

export async function why(
  id: string,
  { url, json, ...flags }: ShardFlags & { url?: string; json?: boolean },
): Promise<void> {
  const query = shardQuery(flags);
  const stories = await usingStudy(id, url, ({ client }) => client.shards(id, query));
  process.stdout.write(json ? jsonText(stories) : renderWhy(screenOf(process.stdout), stories));
}
