// Starts a coordinator: the ledger, the dispatcher, the agents' links and the API, on one port.

import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { codeOf, InputError, messageOf, OperationError } from '#shared/errors';
import { randomId, randomSecret } from '#shared/ids';
import type { Address, Invite } from '#shared/invite';
import { timing } from '#shared/limits';
import { BlobStore } from '#shared/node/blobs';
import { type Lock, tryLock } from '#shared/node/database';
import { makePrivateFolder } from '#shared/node/home';
import type { Logger } from '#shared/node/log';
import { AgentLinks } from './io/agent-links.ts';
import { type Pool, serveApi } from './io/api.ts';
import { Dispatcher } from './io/dispatcher.ts';
import { readOwnerInvite, writeOwnerInvite } from './io/identity.ts';
import { Ledger } from './io/ledger.ts';
import { type Listener, listen } from './io/listener.ts';
import { Tokens } from './io/tokens.ts';

export interface CoordinatorOptions {
  /** Holds the ledger and the identity. */
  folder: string;
  listen: Address;
  /** The address to put in invites. */
  advertise?: Address;
  leaseMs?: number;
  /** Cancels the studies that were under way, instead of carrying on with them. Their results stay. */
  abandonStudies?: boolean;
  log: Logger;
}

export interface Coordinator {
  owner: Invite;
  contact: Address;
  /** Resolves after `stop`, and rejects if the coordinator cannot go on. */
  stopped: Promise<void>;
  stop(): void;
}

/** Another process holds the folder. */
export class FolderInUseError extends OperationError {}

export async function startCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { folder } = options;
  makePrivateFolder(folder);
  const lock = tryLock(join(folder, 'lock'));
  if (!lock) {
    throw new FolderInUseError(
      `A coordinator is already running on ${folder}. Stop it, or set PAIRGRID_HOME to another folder.`,
    );
  }
  try {
    const ledger = new Ledger(join(folder, 'ledger.sqlite'));
    return serve(options, lock, ledger, await listen(folder, options.listen, options.advertise));
  } catch (error) {
    lock.release();
    throw error;
  }
}

function explained(error: unknown, folder: string): unknown {
  if (!codeOf(error)?.startsWith('SQLITE')) return error;
  return new OperationError(
    `Cannot write the ledger in ${folder} (${messageOf(error)}). No acknowledged result is lost. Check the disk's free space, then start again.`,
  );
}

function serve(
  options: CoordinatorOptions,
  lock: Lock,
  ledger: Ledger,
  { server, local, contact }: Listener,
): Coordinator {
  const { folder, log, leaseMs = timing.leaseMs } = options;
  const owner = { ...local, token: readOwnerInvite(folder)?.token ?? randomSecret() };
  const tokens = new Tokens(ledger.database, owner.token);
  const endings = new EventEmitter().setMaxListeners(0);
  let flushIsDue = false;
  let running = true;
  let settle: (error: unknown) => void;
  const stopped = new Promise<void>((resolve, reject) => {
    settle = (error) => (error === undefined ? resolve() : reject(explained(error, folder)));
  });

  function stop(error?: unknown): void {
    if (!running) return;
    running = false;
    clearInterval(ticker);
    links.closeAll();
    server.close().closeAllConnections();
    ledger.database.close();
    lock.release();
    settle(error);
  }

  /** After a failed write the scheduler is ahead of the ledger, so the only safe step is to stop. */
  function guarded(work: () => void): void {
    try {
      if (running) work();
    } catch (error) {
      stop(error);
    }
  }

  const links = new AgentLinks(tokens, log, {
    onMessage: (agentId, tokenId, message) => guarded(() => dispatcher.receive(agentId, tokenId, message)),
    onDisconnect: (agentId) => guarded(() => dispatcher.disconnect(agentId)),
  });
  const dispatcher = new Dispatcher({
    ledger,
    log,
    leaseMs,
    epoch: randomId(),
    nowMs: () => performance.now(),
    wake() {
      if (flushIsDue) return;
      flushIsDue = true;
      setImmediate(() => {
        flushIsDue = false;
        guarded(() => dispatcher.flush());
      });
    },
    send: (agentId, message) => links.send(agentId, message),
    onStudyEnded: (studyId) => endings.emit(studyId),
  });
  if (options.abandonStudies) for (const id of dispatcher.state.studies.keys()) dispatcher.cancel(id);

  const ticker = setInterval(() => {
    links.closeSilent(leaseMs);
    guarded(() => dispatcher.dispatch({ type: 'tick' }));
  }, timing.tickMs);

  function commit<Made>(change: () => Made): Made {
    try {
      const made = change();
      dispatcher.flush();
      return made;
    } catch (error) {
      if (!(error instanceof InputError)) stop(error);
      throw error;
    }
  }

  const blobs = new BlobStore(join(folder, 'blobs'));
  blobs.sweep();
  const pool: Pool = { dispatcher, ledger, tokens, blobs, log, endings, contact, commit };
  server.on('request', (request, response) => serveApi(pool, request, response));
  server.on('upgrade', (request, socket, head) => links.upgrade(request, socket, head));
  writeOwnerInvite(folder, owner);
  return { owner, contact, stopped, stop: () => stop() };
}
