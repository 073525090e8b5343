// How busy one coordinator keeps a thousand agents.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { listPackages } from '#agent/io/environments/packages';
import { blobIdOf } from '#shared/node/blobs';
import { uploadBlob } from '#shared/node/transfer';
import { inTurn, judge, peakMib, printFigures } from '../support/measure.mjs';
import { PYTHON } from '../support/peers.mjs';
import { withPool } from '../support/pool.mjs';
import { sleepingAgent, sleepingPairs, sleepingStudy } from '../support/sleeping-agents.mjs';

const AGENTS = 1000;
const AT_ONCE = 200;
const SHARD_MS = 1000;
const WINDOW_MS = 30_000;

/** Over the first half minute after the submission, with every shard's sleep counted and nothing else. */
const measure = (studyFor) =>
  withPool(async (pool) => {
    const sleeps = [];
    const pace = { nextMs: () => SHARD_MS, onResult: (startedAtMs) => sleeps.push(startedAtMs) };
    const links = [];
    while (links.length < AGENTS) {
      for (let index = 0; index < AT_ONCE; index++)
        links.push(sleepingAgent(pool.owner, `agent-${links.length}`, pace));
      await pool.untilAgents(links.length);
    }
    const study = await studyFor(pool);
    const endMs = performance.now() + WINDOW_MS;
    await pool.api('POST', '/studies', { study });
    await sleep(endMs + 2 * SHARD_MS - performance.now());
    for (const link of links) link.close();
    const busyMs = sleeps.reduce((sum, atMs) => sum + Math.max(0, Math.min(SHARD_MS, endMs - atMs)), 0);
    return { busy: (100 * busyMs) / (AGENTS * WINDOW_MS), mib: peakMib(pool.coordinator.pid) };
  });

export async function agents(repeats) {
  console.log('\n1,000 agents, with shards that sleep for 1 s');
  const rounds = [];
  while (rounds.length < repeats) rounds.push(await measure(() => sleepingStudy(12_498)));
  const of = (field) => rounds.map((round) => round[field]);
  judge('busy', printFigures('Slots busy', of('busy'), '%'), '%', { least: 95 });
  judge('memory', printFigures("The coordinator's peak", of('mib'), 'MiB'), ' MiB', { most: 300 });
}

async function pairsFor(pool) {
  const bytes = () => [Buffer.from('never fetched')];
  const snapshot = await blobIdOf(bytes());
  await uploadBlob(pool.owner, snapshot, bytes);
  return sleepingPairs(50_000, snapshot);
}

export async function environments(repeats) {
  console.log('\n1,000 agents that all have different packages, with pairs of shards that sleep for 1 s');
  const busy = [];
  while (busy.length < repeats) busy.push((await measure(pairsFor)).busy);
  judge('busy', printFigures('Slots busy', busy, '%'), '%', { least: 90 });

  const { listing } = await inTurn('Noticing the packages of an interpreter that has PyTorch', 's', repeats, {
    async listing() {
      const startedAtMs = performance.now();
      assert((await listPackages({ program: PYTHON, args: [] })).packages.torch);
      return (performance.now() - startedAtMs) / 1000;
    },
  });
  judge('added to a cold study', listing, ' s', { most: 0.3 });
}
