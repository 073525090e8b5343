// The study page with 200 agents and 100,000 shards: how long it takes to load, and to show a result.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { Pool } from './support/pool.mjs';
import { sleepingAgent, sleepingStudy } from './support/sleeping-agents.mjs';

const AGENTS = 200;
const LOADS = 5;

const study = sleepingStudy(12_498);
const pool = new Pool(mkdtempSync(join(tmpdir(), 'pairgrid-bench-')));
const { api } = pool;
const pace = {
  ms: 0,
  sentAtMs: [],
  nextMs: () => pace.ms * (0.5 + Math.random()),
  onResult: () => pace.sentAtMs.push(Date.now()),
};
const links = [];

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

await pool.startCoordinator();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: ['--disable-gpu', '--no-proxy-server'],
});
try {
  for (let index = 0; index < AGENTS; index++) links.push(sleepingAgent(pool.owner, `agent-${index}`, pace));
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
  await pool.end(pool.coordinator);
  await pool.startCoordinator();
  await timeLoads('The page loads, finished and after a restart', browser, id);
} finally {
  await browser.close();
  for (const link of links) link.close();
  await pool.close();
  rmSync(pool.home, { recursive: true });
}
