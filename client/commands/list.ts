import { PoolClient } from '#shared/node/pool-client';
import { InputError, OperationError } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import type { ListedStudy } from '#shared/wire/api';
import { openLocalHistory } from '../local/local-history.ts';
import { knownPool } from '../pool/find-pool.ts';
import { type HistoryEntry, renderHistory } from '../terminal/history.ts';
import { screenOf } from '../terminal/layout.ts';
import { note } from './output.ts';

async function localStudies(): Promise<ListedStudy[]> {
  const history = await openLocalHistory();
  if (!history) return [];
  for (const problem of history.store.problems) note(problem);
  return new PoolClient(history.owner).studies().finally(history.stop);
}

/** A coordinator from before `list` knows no conclusions. */
const studiesInStatus = async (client: PoolClient): Promise<ListedStudy[]> =>
  (await client.status()).studies.map(({ id, name, state, submitted_at, submitted_by }) => ({
    id,
    name,
    state,
    conclusion: null,
    submitted_at,
    submitted_by,
  }));

async function poolStudies(client: PoolClient): Promise<ListedStudy[]> {
  try {
    return await client
      .studies()
      .catch((error) => (error instanceof InputError ? studiesInStatus(client) : Promise.reject(error)));
  } catch (error) {
    if (!(error instanceof OperationError)) throw error;
    note(`The pool's studies are not listed. ${error.message}`);
    return [];
  }
}

export async function list({ url, json }: { url?: string; json?: boolean }): Promise<void> {
  const invite = knownPool(url);
  const [local, pool] = await Promise.all([
    localStudies(),
    invite ? poolStudies(new PoolClient(invite)) : [],
  ]);
  const studies: HistoryEntry[] = [
    ...local.map((study) => ({ ...study, where: 'local' as const })),
    ...pool.map((study) => ({ ...study, where: 'pool' as const })),
  ].sort((a, b) => Date.parse(a.submitted_at) - Date.parse(b.submitted_at));
  process.stdout.write(json ? jsonText(studies) : renderHistory(screenOf(process.stdout), studies));
}
