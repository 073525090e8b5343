// Brings into a home's shared ledger what earlier versions keep in a ledger for each study path. Those are only read.
import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { hashSchema } from '#shared/model/code';
import type { Database } from '#shared/node/database';
import { originIdOfRunFolder } from '#shared/node/folders';
import { writePrivateFile } from '#shared/node/home';
import { messageOf } from '#shared/util/errors';
import { STATE_FILES } from './files.ts';
import { Ledger } from './ledger.ts';

/** By run folder, the stamp that its ledger had when it was imported. */
const IMPORTED = 'imported.json';

const LEDGER_FILES = [STATE_FILES.ledger, `${STATE_FILES.ledger}-wal`];

const STUDY = `id, name, state, fresh, priority, shards, token_id, submitted_at, ended_at, done, cached, failure,
  study, rerun_of`;
const ATTEMPT = `id, key, study_id, agent_id, agent_name, token_id, device_class, started_at, ended_at, ending,
  failure, seat, log`;
const RESULT = 'attempt_id, seconds, metrics, runtime, details, resumed_from, reading';
const COUNTED = 'study_id, phase, seed, config, system, key, attempt_id';

const replacing = (columns: string): string =>
  `ON CONFLICT (id) DO UPDATE SET (${columns}) = (${columns.replace(/\w+/g, 'excluded.$&')})`;

/** In order of time, since the cache prefers the latest study's result. Repeating them changes nothing. */
const COPIES = [
  `INSERT INTO main.studies (${STUDY}) SELECT ${STUDY} FROM other.studies WHERE true ORDER BY submitted_at, rowid
   ${replacing('state, shards, ended_at, done, cached, failure, study')}`,
  // A result may have come here from an outbox, and never to the original.
  `INSERT INTO main.attempts (${ATTEMPT}) SELECT ${ATTEMPT} FROM other.attempts WHERE true ORDER BY started_at, rowid
   ${replacing('ended_at, ending, failure, log')} WHERE ending IS NOT 'result'`,
  `INSERT OR IGNORE INTO main.results (${RESULT}) SELECT ${RESULT} FROM other.results ORDER BY position`,
  `INSERT OR REPLACE INTO main.counted (${COUNTED}) SELECT ${COUNTED} FROM other.counted`,
  `INSERT OR IGNORE INTO main.checkpoints (key, attempt_id, checkpoint) SELECT key, attempt_id, checkpoint
   FROM other.checkpoints WHERE key NOT IN (SELECT key FROM main.attempts WHERE ending = 'result')`,
  'DELETE FROM main.final_views WHERE study_id IN (SELECT id FROM other.studies)',
];

function copyRows(from: string, into: Database): void {
  into.withAttached(from, () => {
    for (const sql of COPIES) into.write(sql);
  });
}

/** Changes with every commit. */
const stampOf = (runFolder: string): string =>
  LEDGER_FILES.map((name) => statSync(join(runFolder, name), { throwIfNoEntry: false }))
    .map((info) => (info?.size ? `${info.size} ${info.mtimeMs}` : ''))
    .join();

export const runFoldersWithLedgers = (runs: string): string[] =>
  (existsSync(runs) ? readdirSync(runs) : [])
    .map((name) => join(runs, name))
    .filter((folder) => existsSync(join(folder, STATE_FILES.ledger)));

/** A blob never changes, so a link will do, and takes no room. */
function linkBlobs(from: string, to: string): void {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const id of existsSync(from) ? readdirSync(from) : []) {
    if (!hashSchema.safeParse(id).success || existsSync(join(to, id))) continue;
    try {
      linkSync(join(from, id), join(to, id));
    } catch {
      copyFileSync(join(from, id), join(to, `${id}.new`));
      renameSync(join(to, `${id}.new`), join(to, id));
    }
  }
}

/** Through a copy, since opening a ledger migrates it. False if it was written to meanwhile. */
function gather(runFolder: string, stamp: string, scratch: string, folder: string, into: Database): boolean {
  mkdirSync(scratch);
  for (const name of LEDGER_FILES)
    if (existsSync(join(runFolder, name))) copyFileSync(join(runFolder, name), join(scratch, name));
  if (stampOf(runFolder) !== stamp) return false;
  const { path, database } = new Ledger(join(scratch, STATE_FILES.ledger));
  try {
    database.write(
      "UPDATE studies SET study = json_insert(study, '$.about.origin', ?)",
      originIdOfRunFolder(basename(runFolder)),
    );
    database.commit();
  } finally {
    database.close();
  }
  for (const shelf of [STATE_FILES.blobs, STATE_FILES.checkpoints])
    linkBlobs(join(runFolder, shelf), join(folder, shelf));
  copyRows(path, into);
  return true;
}

function importedStamps(folder: string): Record<string, string> {
  try {
    return JSON.parse(readFileSync(join(folder, IMPORTED), 'utf8'));
  } catch {
    return {};
  }
}

/** One process at a time may call it. All that is new arrives in one commit. Returns what it had to pass over. */
export function importRuns(runs: string, folder: string, ledger: Ledger): string[] {
  const stamps = ledger.database.first('SELECT 1 FROM studies') ? importedStamps(folder) : {};
  const due = runFoldersWithLedgers(runs)
    .map((runFolder) => ({ runFolder, stamp: stampOf(runFolder) }))
    .filter(({ runFolder, stamp }) => stamps[basename(runFolder)] !== stamp);
  if (due.length === 0) return [];
  const problems: string[] = [];
  const scratch = join(folder, 'importing');
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { mode: 0o700 });
  const gathered = new Ledger(join(scratch, STATE_FILES.ledger));
  try {
    for (const [index, { runFolder, stamp }] of due.entries()) {
      const copy = join(scratch, String(index));
      try {
        if (gather(runFolder, stamp, copy, folder, gathered.database)) stamps[basename(runFolder)] = stamp;
      } catch (error) {
        problems.push(
          `The results in ${runFolder} are not used. ${messageOf(error).replace(copy, () => runFolder)} If they are lost, delete that folder.`,
        );
      }
    }
    copyRows(gathered.path, ledger.database);
    writePrivateFile(join(folder, IMPORTED), JSON.stringify(stamps));
  } finally {
    gathered.database.close();
    rmSync(scratch, { recursive: true, force: true });
  }
  return problems;
}
