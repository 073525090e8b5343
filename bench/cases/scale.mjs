// Whether a shard costs the same in a study of any size, and how a coordinator restarts with a million.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from '#shared/node/request';
import { inTurn, judge, peakMib, printFigures } from '../support/measure.mjs';
import { PYTHON } from '../support/peers.mjs';
import { pairgrid, until, withPool } from '../support/pool.mjs';
import { pythonStudy } from '../support/python-study.mjs';
import { secondsToFinish, WARM_UP_SHARDS } from './dispatch.mjs';

const MILLION = 1_000_000;
const KILLED_AT = 980_000;

const withAgents = (work) =>
  withPool(async (pool) => {
    await pool.startAgents(2, ['--python', PYTHON]);
    await secondsToFinish(pool, pythonStudy(pool.home, 'noop', WARM_UP_SHARDS));
    return work(pool);
  });

const microseconds = (shards) => () =>
  withAgents(
    async (pool) => (1e6 * (await secondsToFinish(pool, pythonStudy(pool.home, 'noop', shards)))) / shards,
  );

/** Its coordinator is killed near the end. The cost per shard is of those before that. */
async function runMillion(pool, noted) {
  const file = pythonStudy(pool.home, 'noop', MILLION);
  const { id } = JSON.parse((await pairgrid(pool.home, ['submit', file, '--fresh', '--json'])).stdout);
  const status = () => pool.api('GET', `/studies/${id}`);
  while ((await status()).shards.done < KILLED_AT) await sleep(250);
  const { submitted_at, shards } = await status();
  const cost = (1000 * (Date.now() - Date.parse(submitted_at))) / shards.done;
  const peakBefore = peakMib(pool.coordinator.pid);

  await pool.end(pool.coordinator, 'SIGKILL');
  const killedAtMs = performance.now();
  await pool.startCoordinator();
  await status();
  noted.restart.push((performance.now() - killedAtMs) / 1000);

  assert.equal((await pool.finished(id)).shards.done, MILLION);
  const finishedAtMs = performance.now();
  await until(async () => (await pool.api('GET', `/studies/${id}/view`)).figures.verdicts.length > 0);
  noted.verdict.push((performance.now() - finishedAtMs) / 1000);
  for await (const _ of await request(pool.owner, 'GET', `/studies/${id}/report`));
  noted.mib.push(Math.max(peakBefore, peakMib(pool.coordinator.pid)));
  return cost;
}

export async function scale(repeats) {
  const noted = { restart: [], verdict: [], mib: [] };
  const costs = await inTurn(
    'No-op Python shards on 2 agents, by the size of their study',
    'µs each',
    repeats,
    {
      '10,000': microseconds(10_000),
      '100,000': microseconds(100_000),
      '1,000,000': () => withAgents((pool) => runMillion(pool, noted)),
    },
  );
  const mib = printFigures("The coordinator's peak, report included", noted.mib, 'MiB');
  const restart = printFigures('From kill -9 at 980,000 to serving again', noted.restart, 's');
  printFigures('From the last result to the verdict', noted.verdict, 's');
  const each = Object.values(costs);
  judge('dearest against cheapest', Math.max(...each) / Math.min(...each), '×', { most: 1.5 });
  judge('memory', mib, ' MiB', { most: 1024 });
  judge('restart', restart, ' s', { most: 10 });
}
