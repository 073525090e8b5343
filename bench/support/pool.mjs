// pairgrid's own processes, started as a user starts them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readOwnerInvite } from '#coordinator/ledger/identity';
import { builtFile, PROGRAM } from '#shared/node/installation';
import { requestJson } from '#shared/node/request';
import { hasEnded } from '#shared/wire/api';
import { inFolder, timed } from './measure.mjs';

export const PAIRGRID = builtFile(PROGRAM);

function environmentOf(home) {
  return { ...process.env, PAIRGRID_HOME: home, PAIRGRID_DISCOVERY: 'off' };
}

export const pairgrid = (home, args) =>
  timed(process.execPath, [PAIRGRID, ...args], { cwd: home, env: environmentOf(home) });

export async function until(holds) {
  while (!(await holds())) await sleep(10);
}

export class Pool {
  #children = new Set();
  #logs = 0;

  constructor(home) {
    this.home = home;
  }

  /** Logs go to a file, as a service's would. */
  spawn(args) {
    const logFile = join(this.home, `${++this.#logs}.log`);
    const log = openSync(logFile, 'w');
    const child = spawn(process.execPath, args, {
      env: environmentOf(this.home),
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    this.#children.add(child);
    child.on('exit', () => this.#children.delete(child));
    return Object.assign(child, { log: () => readFileSync(logFile, 'utf8') });
  }

  async startCoordinator() {
    const child = this.spawn([PAIRGRID, 'coordinator', '--listen', `127.0.0.1:${this.owner?.port ?? 0}`]);
    await until(() => {
      if (child.exitCode !== null) throw new Error(`The coordinator exited:\n${child.log()}`);
      return child.log().includes('listening');
    });
    this.coordinator = child;
    this.owner = readOwnerInvite(join(this.home, 'coordinator'));
  }

  api = (method, path, body) => requestJson(this.owner, method, path, body);

  untilAgents = (count) => until(async () => (await this.api('GET', '/status')).agents.length === count);

  async startAgents(count, flags) {
    for (let index = 0; index < count; index++)
      this.spawn([PAIRGRID, 'agent', '--slots', '1', '--no-serve', '--nice', '0', ...flags]);
    await this.untilAgents(count);
  }

  async finished(id) {
    for (;;) {
      const status = await this.api('GET', `/studies/${id}?wait_ms=60000`);
      if (status.state === 'finished') return status;
      if (hasEnded(status.state)) throw new Error(`The study ended early: ${JSON.stringify(status)}`);
    }
  }

  async end(child, signal = 'SIGTERM') {
    if (!this.#children.has(child)) return;
    child.kill(signal);
    await once(child, 'exit');
  }

  async close() {
    for (const child of [...this.#children].reverse()) await this.end(child);
  }
}

export const withPool = (work) =>
  inFolder(async (home) => {
    const pool = new Pool(home);
    try {
      await pool.startCoordinator();
      return await work(pool);
    } finally {
      await pool.close();
    }
  });
