// A whole pool on this machine: a coordinator in this process, and agent processes on loopback WebSockets.

import { join } from 'node:path';
import { FolderInUseError, startCoordinator } from '#coordinator/coordinator';
import { cacheFolder } from '#shared/node/folders';
import { makePrivateFolder } from '#shared/node/home';
import { createLog } from '#shared/node/log';
import { PoolClient } from '#shared/node/pool-client';
import { OperationError } from '#shared/util/errors';
import { formatAddress, type Invite, parseInvite } from '#shared/wire/invite';
import type { AgentFork } from './agent-forks.ts';
import type { LocalAgentOptions } from './agent-process.ts';

export type LocalAgent = Pick<LocalAgentOptions, 'terms' | 'machine' | 'cacheBytes' | 'dedicated'>;

export interface LocalPool {
  client: PoolClient;
  /** A link to a study's page, which works once. */
  consoleLink(studyId: string): Promise<string>;
  /** Aborts, with the cause, if the pool can no longer finish a study. */
  broken: AbortSignal;
  /** Lets the agents exit, while the coordinator still answers. */
  releaseAgents(): void;
  /** Resolves once every process that the pool started is gone. */
  stop(): Promise<void>;
}

/** `forks` has a process for each of `agents`. */
export async function startLocalPool(
  folder: string,
  agents: readonly LocalAgent[],
  forks: readonly AgentFork[],
): Promise<LocalPool> {
  makePrivateFolder(folder);
  const logFile = join(folder, 'log.jsonl');
  const listen = { host: '127.0.0.1', port: 0 };
  const coordinator = await startCoordinator({
    folder,
    listen,
    local: true,
    log: createLog(logFile),
  }).catch((error) => {
    if (!(error instanceof FolderInUseError)) throw error;
    throw new OperationError(
      'This study is already running in another "pairgrid run". Wait for that one, or stop it.',
    );
  });
  const client = new PoolClient(coordinator.owner);
  const invite: Invite = parseInvite((await client.invite('agent')).url);
  const common = { invite, logFile, folder: join(folder, 'agents'), cacheFolder: cacheFolder() };
  for (const [index, agent] of agents.entries())
    forks[index]?.start({ ...common, ...agent, name: `local-${index + 1}` });

  const broken = new AbortController();
  const allExited = Promise.all(forks.map(({ exited }) => exited));
  coordinator.stopped.catch((error) => broken.abort(error));
  let isReleased = false;
  const releaseAgents = (): void => {
    isReleased = true;
    for (const agent of forks) agent.stop();
  };
  allExited.then(() => {
    if (isReleased) return;
    broken.abort(
      new OperationError(
        `Every agent has exited; see ${logFile}. The same command carries on from the finished shards.`,
      ),
    );
  });
  return {
    client,
    consoleLink: async (studyId) =>
      `http://${formatAddress(coordinator.owner)}/#/studies/${studyId}?code=${(await client.consoleCode()).code}`,
    broken: broken.signal,
    releaseAgents,
    async stop() {
      releaseAgents();
      await allExited;
      await coordinator.sayGoodbye();
      coordinator.stop();
    },
  };
}
