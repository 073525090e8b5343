import { runFolder } from '#shared/node/folders';
import { InterruptedError } from '#shared/util/errors';
import { clip } from '#shared/util/text';
import type { AgentFork } from '../local/agent-forks.ts';
import { startLocalPool } from '../local/local-pool.ts';
import { changedSinceLastRun } from '../snapshot/changes.ts';
import type { LoadedStudy } from '../study-file/load.ts';
import type { LendingFlags } from './lending.ts';
import { checkFinished, deliverStudy, note, showProgress } from './output.ts';
import { localAgents, startProbes } from './run-agents.ts';
import { onEndSignal } from './signals.ts';
import { printDryRun, readStudy, type StudyOptions, sendStudy } from './study.ts';

interface RunOptions extends StudyOptions, LendingFlags {
  agents: number;
}

function noteChanges({ origin, snapshots: [snapshot] }: LoadedStudy): void {
  const changed = snapshot ? changedSinceLastRun(runFolder(origin), origin, snapshot) : [];
  if (changed.length === 0) return;
  note(`Changed since the last run, whose results therefore do not apply: ${clip(changed.join(', '), 200)}`);
}

export async function run(argument: string, options: RunOptions, forks: readonly AgentFork[]): Promise<void> {
  if (options.dryRun) return printDryRun(await readStudy(argument, options), options);
  const probes = startProbes(options);
  const loaded = await readStudy(argument, options);
  const agents = await localAgents(loaded.study, options, probes);

  const interrupted = new AbortController();
  const again = options.fresh ? 'The same command without --fresh' : 'The same command';
  const stopListening = onEndSignal(() =>
    interrupted.abort(new InterruptedError(`Stopped. ${again} carries on from the finished shards.`)),
  );
  const pool = await startLocalPool(runFolder(loaded.origin), agents, forks);
  const signal = AbortSignal.any([interrupted.signal, pool.broken]);
  try {
    const { id } = await sendStudy(pool.client, loaded, options, signal);
    noteChanges(loaded);
    note(`Console: ${await pool.consoleLink(id)}`);
    const status = await showProgress(pool.client, id, signal);
    checkFinished(status);
    if (options.backend !== 'auto' && status.shards.cached > 0)
      note(
        'Cached results may be from another backend, as the report says. --fresh runs them all on this one.',
      );
    stopListening();
    pool.releaseAgents();
    note('');
    await deliverStudy(pool.client, id, options);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    await pool.stop();
    stopListening();
  }
}
