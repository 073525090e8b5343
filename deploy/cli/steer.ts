// pause, resume, cancel and retry.
import { progressText } from '#coordinator/console/terminal/progress';
import type { Steering } from '#shared/api';
import { jsonText, oneLine } from '#shared/text';
import { findPool } from '../client/find-pool.ts';
import { PoolClient } from '../client/pool-client.ts';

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
