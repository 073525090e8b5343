// Starts, replaces and stops a host's agent.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { timing } from '#shared/model/limits';
import { writePrivateFile } from '#shared/node/home';
import { isInPool, readLogEnd } from '../../agents/log.ts';
import { type HostAnswer, POOL_UNREACHABLE, type StartRequest } from '../messages.ts';
import type { AgentRecord, HostFolder } from './folder.ts';
import { end, identify, isAlive, waitUntil } from './processes.ts';

export type Change = Pick<HostAnswer, 'did' | 'problem' | 'cannotReachPool'>;

const stopAgent = (record: AgentRecord): Promise<void> =>
  end(record, record.graceMs + timing.farewellUploadMs + timing.deadlineMs.spare);

function checkCopy(folder: HostFolder, { build, url, flags }: StartRequest): Change | undefined {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [folder.builtFile(build, 'deploy/ssh/check-copy.js'), ...flags],
    {
      input: url,
      encoding: 'utf8',
      timeout: timing.sshMs.question,
    },
  );
  if (status === 0) return undefined;
  const cause = /^\w*Error.*/m.exec(stderr)?.[0] ?? 'it crashed or hung';
  return {
    problem:
      stdout ||
      `Its copy does not run (${cause}). Delete ${folder.file('copies')}/${build} there, and deploy again.`,
    cannotReachPool: status === POOL_UNREACHABLE,
  };
}

async function launch(
  folder: HostFolder,
  { version, build, flags, graceMs }: StartRequest,
): Promise<AgentRecord> {
  const logFile = folder.file('agent.log');
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.old`);
  const log = openSync(logFile, 'a', 0o600);
  // A session of its own and none of ssh's pipes, so that it outlives the login.
  const child = spawn(
    'sh',
    [folder.file('pairgrid'), 'agent', '--url-file', folder.file('invite'), ...flags],
    {
      detached: true,
      stdio: ['ignore', log, log],
      env: {
        ...process.env,
        PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter),
        // The log is how its joining is seen.
        PAIRGRID_LOG: process.env.PAIRGRID_LOG === 'debug' ? 'debug' : 'info',
      },
    },
  );
  await once(child, 'spawn');
  child.unref();
  const record = { ...identify(child.pid ?? 0), version, build, flags, graceMs, node: process.execPath };
  writePrivateFile(folder.file('agent.json'), JSON.stringify(record));
  return record;
}

export async function start(folder: HostFolder, asked: StartRequest): Promise<Change> {
  const record = folder.record();
  const request =
    asked.keepsFlags && record ? { ...asked, flags: record.flags, graceMs: record.graceMs } : asked;
  const { build, flags, url } = request;
  const old = record && isAlive(record) ? record : undefined;
  const hasJoined = (): boolean => isInPool(readLogEnd(folder.file('agent.log')));
  const isSame =
    old?.build === build &&
    old.node === process.execPath &&
    isDeepStrictEqual(old.flags, flags) &&
    folder.hasInvite(url);
  if (isSame && hasJoined()) return { did: 'unchanged' };

  const refusal = checkCopy(folder, request);
  if (refusal) return refusal;
  if (!isSame) {
    if (old) await stopAgent(old);
    folder.adopt(build, url);
  }
  const agent = isSame ? old : await launch(folder, request);
  await waitUntil(() => hasJoined() || !isAlive(agent), timing.sshMs.join);
  if (!isAlive(agent))
    return { problem: 'Its agent ended as it started. Mend what its log says, and deploy again.' };
  if (!hasJoined())
    return { problem: 'Its agent runs, but has not joined yet. It keeps trying; look again with --status.' };
  folder.removeCopiesBut(build);
  if (isSame) return { did: 'unchanged' };
  return { did: old ? 'upgraded' : 'started' };
}

export async function stop(folder: HostFolder): Promise<Change> {
  const record = folder.record();
  const wasAlive = record !== undefined && isAlive(record);
  if (wasAlive) await stopAgent(record);
  for (const name of ['agent.json', 'invite'] as const) rmSync(folder.file(name), { force: true });
  return wasAlive ? { did: 'stopped' } : {};
}
