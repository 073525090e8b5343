// The study page with 200 agents and 100,000 shards: how long it takes to load, and to show a result.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { readOwnerInvite } from '#coordinator/io/identity';
import { builtFile } from '#shared/node/installation';
import { requestJson } from '#shared/node/request';
import { DIGEST, sleepingAgent } from './sleeping-agents.mjs';

const AGENTS = 200;
const CONFIGS = 12_498;
const LOADS = 5;

const code = {
  kind: 'builtin',
  track: 'sleep',
  digest: DIGEST,
  reading: { extract: {}, reduce: {} },
  isolate: false,
};
const configs = Array.from({ length: CONFIGS }, (_, index) => ({
  lr: (10 ** (-4 + (3 * index) / CONFIGS)).toPrecision(6),
}));
const study = {
  version: 1,
  name: 'large',
  metric: 'loss',
  goal: 'minimize',
  selectOn: 'loss',
  selectGoal: 'minimize',
  systems: ['baseline', 'idea'].map((name) => ({ name, code, configs })),
  seeds: [0, 1, 2, 3, 4, 5, 6, 7],
  tuningSeeds: [1000, 1001, 1002, 1003],
  protocol: 'fresh',
  signature: [],
  about: { track: 'sleep', pairgrid: 'bench', howToRun: 'npm run bench:console', files: [] },
};

const home = mkdtempSync(join(tmpdir(), 'pairgrid-bench-'));
const pace = { ms: 0, sentAtMs: [] };
pace.onResult = () => pace.sentAtMs.push(Date.now());
let pool;

async function startPool() {
  const args = [builtFile('deploy/cli/main.js'), 'coordinator', '--listen', '127.0.0.1:0'];
  const child = spawn(process.execPath, args, { env: { ...process.env, PAIRGRID_HOME: home } });
  await new Promise((resolve) => child.stderr.on('data', (line) => line.includes('listening') && resolve()));
  pool = { child, owner: readOwnerInvite(join(home, 'coordinator')) };
}

async function stopPool() {
  pool.child.kill();
  await once(pool.child, 'exit');
}

const api = (method, path, body) => requestJson(pool.owner, method, path, body);

function print(what, ms) {
  const sorted = ms.toSorted((a, b) => a - b);
  const at = (share) => Math.round(sorted[Math.floor(share * (sorted.length - 1))]);
  console.log(`${what}: median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms, of ${ms.length}`);
}

/** From the link to the drawn grid, in a browser profile that has never seen the pool. */
async function open(browser, id) {
  const page = await browser.newPage();
  const link = `http://127.0.0.1:${pool.owner.port}/#/studies/${id}?code=${(await api('POST', '/console/codes')).code}`;
  await page.addInitScript(() => {
    globalThis.drawn = new Promise((resolve) => {
      const look = () =>
        document.querySelector('.grid .done')
          ? requestAnimationFrame(() => resolve(performance.now()))
          : requestAnimationFrame(look);
      look();
    });
  });
  await page.goto(link, { waitUntil: 'commit' });
  return { page, ms: await page.evaluate(() => globalThis.drawn) };
}

async function timeLoads(what, browser, id) {
  const times = [];
  while (times.length < LOADS) {
    const { page, ms } = await open(browser, id);
    times.push(ms);
    await page.close();
  }
  print(what, times);
}

/** From an agent sending its result to the frame whose count includes it. */
async function timeResults(browser, id) {
  const { page } = await open(browser, id);
  const frames = await page.evaluate(async () => {
    const seen = [];
    for (const endMs = Date.now() + 15_000; Date.now() < endMs; await new Promise(requestAnimationFrame)) {
      const done = Number.parseInt(
        document.querySelector('.stages .number').textContent.replaceAll(',', ''),
        10,
      );
      if (done !== seen.at(-1)?.done) seen.push({ done, atMs: Date.now() });
    }
    return seen;
  });
  await page.close();
  const delays = frames
    .slice(1)
    .flatMap(({ done, atMs }, index) =>
      pace.sentAtMs.slice(frames[index].done, done).map((sentAtMs) => atMs - sentAtMs),
    );
  print('A result shows', delays);
}

await startPool();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: ['--disable-gpu', '--no-proxy-server'],
});
try {
  for (let index = 0; index < AGENTS; index++) sleepingAgent(pool.owner, `agent-${index}`, pace);
  const { id } = await api('POST', '/studies', { study });
  while (pace.sentAtMs.length < 90_000) await sleep(50);
  pace.ms = 1000;
  await timeLoads('The page loads, with 90% done and shards of 1 s', browser, id);
  await timeResults(browser, id);

  pace.ms = 0;
  const { shards } = await api('GET', `/studies/${id}?wait_ms=60000`);
  await api('GET', `/studies/${id}/view`);
  print(`The verdict follows the last of ${shards.done} results`, [Date.now() - pace.sentAtMs.at(-1)]);
  await sleep(1000);
  await stopPool();
  await startPool();
  await timeLoads('The page loads, finished and after a restart', browser, id);
} finally {
  await browser.close();
  await stopPool();
  rmSync(home, { recursive: true });
}
