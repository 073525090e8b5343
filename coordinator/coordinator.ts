// Starts a coordinator: the ledger, the dispatcher, the agents' links and the API, on one port.

import { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { randomToken } from '#shared/model/ids';
import { timing } from '#shared/model/limits';
import { BlobStore } from '#shared/node/blobs';
import { type Lock, tryLock } from '#shared/node/database';
import { announce, discoveryIsOn } from '#shared/node/discovery';
import { makePrivateFolder } from '#shared/node/home';
import type { Logger } from '#shared/node/log';
import { codeOf, messageOf, OperationError } from '#shared/util/errors';
import { API_PATH } from '#shared/wire/api';
import { type Address, type Invite, isLoopback } from '#shared/wire/invite';
import { LIVE_PATH } from '#shared/wire/views';
import { LiveViews } from './api/live.ts';
import type { Pool } from './api/route.ts';
import { serveHttp } from './api/router.ts';
import { announceEnd } from './api/study-end.ts';
import { Activity } from './dispatch/activity.ts';
import { Commands } from './dispatch/commands.ts';
import { Queries } from './dispatch/queries.ts';
import { Supervisor } from './dispatch/supervisor.ts';
import { STATE_FILES } from './ledger/files.ts';
import { readOwnerInvite, writeOwnerInvite } from './ledger/identity.ts';
import { Ledger } from './ledger/ledger.ts';
import { secretFiles } from './ledger/secret-store.ts';
import { AgentLinks } from './net/agent-links.ts';
import { Connections } from './net/connections.ts';
import { refuseUpgrade } from './net/http.ts';
import { type Listener, type ListenOptions, listen } from './net/listener.ts';
import { checkHostAndOrigin } from './net/same-origin.ts';
import { Tokens } from './net/tokens.ts';

export { parseWebhook } from './api/webhook.ts';

export interface CoordinatorOptions extends ListenOptions {
  leaseMs?: number;
  /**
   * For one study on one machine. Earlier studies are cancelled, though their results stay, and stragglers are not
   * duplicated, since a copy would only compete with them.
   */
  local?: boolean;
  /** Each is told when a study ends. */
  webhooks?: URL[];
  log: Logger;
}

export interface Coordinator {
  owner: Invite;
  contact: Address;
  /** Resolves after `stop`, and rejects if the coordinator cannot go on. */
  stopped: Promise<void>;
  stop(): void;
  /** Gives each open console the last of its view, and tells it not to wait for more. */
  sayGoodbye(): Promise<void>;
}

/** Another process holds the folder. */
export class FolderInUseError extends OperationError {}

export async function startCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { folder } = options;
  makePrivateFolder(folder);
  let lock: Lock | undefined;
  let listener: Listener | undefined;
  try {
    lock = tryLock(join(folder, STATE_FILES.lock));
    if (!lock)
      throw new FolderInUseError(
        `A coordinator is already running on ${folder}. Stop it, or set PAIRGRID_HOME to another folder.`,
      );
    const ledger = new Ledger(join(folder, STATE_FILES.ledger));
    listener = await listen(options);
    return serve(options, lock, ledger, listener);
  } catch (error) {
    listener?.server.close();
    lock?.release();
    if (!codeOf(error)) throw error;
    throw new OperationError(
      `Cannot keep state in ${folder} (${messageOf(error)}). Check the disk's free space and the folder's permissions.`,
    );
  }
}

function serve(
  options: CoordinatorOptions,
  lock: Lock,
  ledger: Ledger,
  { server, local, contact }: Listener,
): Coordinator {
  const { folder, log, leaseMs = timing.leaseMs } = options;
  const last = readOwnerInvite(folder);
  if (last && !options.local && (last.port !== local.port || last.fingerprint !== local.fingerprint)) {
    log.warn(
      'the port or the certificate differs from the last start, so earlier invites may not work; check --listen',
    );
  }
  const owner = { ...local, token: last?.token ?? randomToken() };
  writeOwnerInvite(folder, owner);
  const blobs = new BlobStore(join(folder, STATE_FILES.blobs));
  const checkpoints = new BlobStore(join(folder, STATE_FILES.checkpoints));
  for (const store of [blobs, checkpoints]) store.sweep();
  checkpoints.deleteOlderThan(timing.checkpointMs);
  const connections = new Connections(server);
  const tokens = new Tokens(ledger.database, owner.token, connections);
  const endings = new EventEmitter().setMaxListeners(0);
  const activity = new Activity();
  const stopping = new AbortController();
  let settle: ((error: unknown) => void) | undefined;
  const stopped = new Promise<void>((resolve, reject) => {
    settle = (error) => (error === undefined ? resolve() : reject(error));
  });

  function stop(error?: unknown): void {
    if (!settle) return;
    supervisor.stop();
    stopping.abort();
    clearInterval(ticker);
    clearInterval(sampler);
    live.close();
    stopAnnouncing?.();
    links.closeAll('the coordinator is stopping');
    connections.closeAll();
    server.close();
    ledger.database.close();
    lock.release();
    settle(error);
    settle = undefined;
  }

  const links = new AgentLinks(log, {
    authorize(request) {
      const { id } = tokens.authorize(request, ['agent', 'member']);
      supervisor.checkAvailable();
      return id;
    },
    onMessage: (agentId, tokenId, message) =>
      supervisor.attempt(() => supervisor.dispatcher.receive(agentId, tokenId, message)),
    onDisconnect: (agentId) => supervisor.attempt(() => supervisor.dispatcher.disconnect(agentId)),
  });
  const supervisor: Supervisor = new Supervisor({
    ledger,
    log,
    leaseMs,
    secrets: options.local ? new Map() : secretFiles(join(folder, STATE_FILES.secrets)),
    duplicatesStragglers: !options.local,
    send: (agentId, message) => links.send(agentId, message),
    observe: (effect, state) => activity.observe(effect, state),
    onStudyEnded: (studyId) => {
      activity.version++;
      void announceEnd(pool, studyId, options.webhooks ?? [], stopping.signal);
    },
    deleteCheckpointFile: (blob) => checkpoints.delete(blob),
    onPause: () => links.closeAll('work is paused'),
    onFatal: stop,
  });
  if (options.local) {
    const { dispatcher } = supervisor;
    supervisor.attempt(() =>
      [...dispatcher.state.studies.keys()].map((id) => dispatcher.steer(id, 'cancel')),
    );
  }

  const ticker = setInterval(() => {
    connections.closeOverdue();
    links.closeSilent(leaseMs);
    supervisor.tick();
  }, timing.tickMs);
  const queries = new Queries(supervisor, ledger, activity);
  const sampler = setInterval(() => queries.tick(), timing.viewMs.quiet);

  // A reverse proxy may or may not strip its prefix.
  const withoutPrefix = (request: IncomingMessage): IncomingMessage => {
    if (contact.path && request.url?.startsWith(`${contact.path}/`))
      request.url = request.url.slice(contact.path.length);
    return request;
  };
  const pool: Pool = {
    commands: new Commands(supervisor, ledger, activity),
    queries,
    ledger,
    tokens,
    blobs,
    checkpoints,
    links,
    log,
    endings,
    contact,
    local: Boolean(options.local),
  };
  const live = new LiveViews(pool);
  const { fingerprint } = contact;
  const isFindable = fingerprint && discoveryIsOn() && !isLoopback(options.listen.host);
  const stopAnnouncing = isFindable
    ? announce(fingerprint, { host: (server.address() as AddressInfo).address, port: local.port })
    : undefined;
  server.on('request', (request, response) => serveHttp(pool, withoutPrefix(request), response));
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      checkHostAndOrigin(request, contact);
      const isLive = withoutPrefix(request).url?.split('?')[0] === API_PATH + LIVE_PATH;
      (isLive ? live : links).upgrade(request, socket, head);
    } catch (error) {
      refuseUpgrade(socket, error);
    }
  });
  // Running out of descriptors must not end the process.
  server.on('error', (error) => log.error({ reason: error.message }, 'cannot accept a connection'));
  return { owner, contact, stopped, stop: () => stop(), sayGoodbye: () => live.sayGoodbye() };
}
