import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Database } from '#shared/node/database';
import { LocalStore } from './local-store.ts';
import { migrations } from './schema.ts';

const FIXTURE = join(import.meta.dirname, '../../test/fixtures/runs-v3/runs');
const [A, B] = readdirSync(FIXTURE).sort();
const OWNER = { host: '127.0.0.1', port: 1, token: 'pool_secret' };

function home() {
  const root = mkdtempSync(join(tmpdir(), 'pairgrid-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const runs = join(root, 'runs');
  cpSync(FIXTURE, runs, { recursive: true });
  return { runs, open: () => LocalStore.open(join(root, 'local'), runs) };
}

const namesIn = ({ ledger }) => ledger.studyRecords().map(({ name, state }) => `${name} ${state}`);

function changeAsReleased(folder, ...statements) {
  const database = new Database(join(folder, 'ledger.sqlite'), migrations.slice(0, 3));
  for (const sql of statements) database.write(sql);
  database.commit();
  database.close();
}

it('imports the ledgers of each study path in order of time, and leaves them as they were', async () => {
  const { runs, open } = home();
  const store = await open();
  expect(namesIn(store)).toEqual(['a finished', 'b finished', 'a finished']);
  const { key } = store.ledger.database.first('SELECT key FROM counted');
  expect(store.ledger.results.known([key], 'another').get(key)).toHaveLength(1);
  expect(readdirSync(join(store.folder, 'blobs'))).toEqual(readdirSync(join(runs, A, 'blobs')));
  store.close();
  for (const name of [A, B]) {
    expect(readdirSync(join(runs, name)).sort()).toEqual(['blobs', 'ledger.sqlite']);
    const [now, before] = [runs, FIXTURE].map((folder) => readFileSync(join(folder, name, 'ledger.sqlite')));
    expect(now.equals(before)).toBe(true);
  }
});

it('imports again what an earlier version has added since', async () => {
  const { runs, open } = home();
  changeAsReleased(
    join(runs, B),
    "UPDATE studies SET state = 'running', ended_at = NULL",
    'UPDATE attempts SET ending = NULL',
    'DELETE FROM results',
    'DELETE FROM counted',
  );
  const first = await open();
  expect(namesIn(first)[1]).toBe('b cancelled');
  expect(first.ledger.openAttempts()).toEqual([]);
  first.close();

  rmSync(join(runs, B), { recursive: true });
  cpSync(join(FIXTURE, B), join(runs, B), { recursive: true });
  const second = await open();
  expect(namesIn(second)).toEqual(['a finished', 'b finished', 'a finished']);
  expect(second.ledger.database.first('SELECT count(*) AS count FROM results').count).toBe(18);
  expect([...second.ledger.counted.scores(second.ledger.studyRecords()[1].id)]).toHaveLength(4);
  second.close();
});

it('passes over a damaged ledger, and says which', async () => {
  const { runs, open } = home();
  writeFileSync(join(runs, A, 'ledger.sqlite'), 'not a database, though long enough to look like one');
  const store = await open();
  expect(namesIn(store)).toEqual(['b finished']);
  expect(store.problems).toEqual([expect.stringContaining(join(runs, A))]);
  store.close();
});

it("leaves another run's study alone until that run has gone", async () => {
  const { open } = home();
  const run = await open();
  const study = run.ledger.study(run.ledger.studyRecords()[0].id);
  run.claim('mine', OWNER);
  run.ledger.addStudy('mine', study, { fresh: false, priority: 0, member: 'owner' }, 12);
  run.ledger.database.commit();
  const other = await open();
  expect(other.ledger.studyRecords('mine')[0].state).toBe('running');
  expect([other.owns('mine'), other.runnerOf('mine')]).toMatchObject([false, OWNER]);
  run.close();
  expect([other.ledger.studyRecords('mine')[0].state, other.runnerOf('mine')]).toEqual([
    'cancelled',
    undefined,
  ]);
  expect(existsSync(join(other.folder, 'running', 'mine'))).toBe(false);
  other.close();
});
