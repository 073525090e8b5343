import { findPython, type Python } from '#agent/io/python';
import { InputError, InterruptedError } from '#shared/errors';
import type { Study } from '#shared/study';
import { clip } from '#shared/text';
import { runFolder } from '../client/folders.ts';
import { startLocalPool } from '../local/local-pool.ts';
import { changedSinceLastRun } from '../snapshot/changes.ts';
import type { LoadedStudy } from '../study-file/load.ts';
import { checkFinished, deliverStudy, note, showProgress } from './output.ts';
import { onEndSignal } from './signals.ts';
import { printDryRun, readStudy, type StudyOptions, sendStudy } from './study.ts';

interface RunOptions extends StudyOptions {
  agents: number;
  slots?: number;
  python?: string;
}

async function pythonFor(study: Study, chosen: string | undefined): Promise<Python | undefined> {
  const kinds = study.systems.map((system) => system.code.kind);
  if (kinds.includes('builtin')) return undefined;
  const python = await findPython(chosen);
  if (python || !kinds.includes('python')) return python;
  throw new InputError(
    'The study needs Python 3.8 or later, and none was found. Activate an environment, or name one with --python.',
  );
}

function noteChanges({ origin, frozen }: LoadedStudy): void {
  const changed = frozen ? changedSinceLastRun(runFolder(origin), origin, frozen) : [];
  if (changed.length === 0) return;
  note(`Changed since the last run, whose results therefore do not apply: ${clip(changed.join(', '), 200)}`);
}

export async function run(argument: string, options: RunOptions): Promise<void> {
  const loaded = await readStudy(argument, options);
  if (options.dryRun) return printDryRun(loaded, options);
  const python = await pythonFor(loaded.study, options.python);

  const interrupted = new AbortController();
  const again = options.fresh ? 'The same command without --fresh' : 'The same command';
  const stopListening = onEndSignal(() =>
    interrupted.abort(new InterruptedError(`Stopped. ${again} carries on from the finished shards.`)),
  );
  const pool = await startLocalPool({
    folder: runFolder(loaded.origin),
    agents: options.agents,
    slots: options.slots,
    python,
  });
  const signal = AbortSignal.any([interrupted.signal, pool.broken]);
  try {
    const { id } = await sendStudy(pool.client, loaded, options, signal);
    noteChanges(loaded);
    checkFinished(await showProgress(pool.client, id, signal));
    stopListening();
    note('');
    await deliverStudy(pool.client, id, options);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    await pool.stop();
    stopListening();
  }
}
