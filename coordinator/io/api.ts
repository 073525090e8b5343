// The HTTP JSON API. Every route needs a bearer token.

import { type EventEmitter, once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { API_PATH, type InvitedRole, invitedRoles, type PoolStatus, type Submitted } from '#shared/api';
import { archivesOf, hashSchema, projectOf } from '#shared/code';
import { messageOf } from '#shared/errors';
import { randomId } from '#shared/ids';
import { formatAddress, formatInvite, type Invite } from '#shared/invite';
import { timing } from '#shared/limits';
import type { BlobStore } from '#shared/node/blobs';
import { VERSION } from '#shared/node/installation';
import type { Logger } from '#shared/node/log';
import { studySchema } from '#shared/study';
import { didYouMean } from '#shared/suggest';
import { warningsBeforeRunning } from '../study/design-warnings.ts';
import type { Dispatcher } from './dispatcher.ts';
import { HttpError, readJson, sendBytes, sendJson, statusOf } from './http.ts';
import type { Ledger, StudyRecord } from './ledger.ts';
import type { Caller, Tokens } from './tokens.ts';
import { agentStatus, studyOutputs, studyReport, studyStatus } from './views.ts';

export interface Pool {
  dispatcher: Dispatcher;
  ledger: Ledger;
  tokens: Tokens;
  blobs: BlobStore;
  log: Logger;
  /** Emits a study's id when it ends. */
  endings: EventEmitter;
  /** How others reach this coordinator. */
  contact: Omit<Invite, 'token'>;
  /** Makes a change and syncs it to the ledger. */
  commit<Made>(change: () => Made): Made;
}

interface Call {
  pool: Pool;
  caller: Caller;
  request: IncomingMessage;
  /** The `:id` of the path. */
  id: string;
  query: URLSearchParams;
}

interface Route {
  method: string;
  path: string;
  /** Besides the owner. */
  roles: readonly InvitedRole[];
  /** JSON, or a stream of bytes. */
  answer(call: Call): unknown;
}

const READERS = ['viewer', 'member'] as const;

function recordOf({ pool, id }: Call): StudyRecord {
  const [record] = pool.ledger.studyRecords(id);
  if (record) return record;
  const hint = didYouMean(
    id,
    pool.ledger.studyRecords().map((study) => study.id),
  );
  throw new HttpError(
    404,
    `The pool has no study "${id}". ${hint} "pairgrid status" lists them.`.replace('  ', ' '),
  );
}

function poolStatus({ pool: { dispatcher, ledger, contact } }: Call): PoolStatus {
  const { state } = dispatcher;
  return {
    version: VERSION,
    address: formatAddress(contact),
    agents: [...state.agents.values()].map((agent) => agentStatus(state, agent)),
    studies: ledger.studyRecords().map((record) => studyStatus(dispatcher, record)),
  };
}

async function invite({ pool, request }: Call): Promise<{ url: string }> {
  const { role } = await readJson(request, z.object({ role: z.enum(invitedRoles) }));
  return { url: formatInvite({ ...pool.contact, token: pool.commit(() => pool.tokens.create(role)) }) };
}

async function submit({ pool, caller, request }: Call): Promise<Submitted> {
  const { study, fresh } = await readJson(
    request,
    z.object({ study: studySchema, fresh: z.boolean().default(false) }),
  );
  const projects = study.systems.flatMap((system) => projectOf(system.code) ?? []);
  const missing = projects.flatMap(archivesOf).find((archive) => !pool.blobs.has(archive));
  if (missing) throw new HttpError(400, `The study names the blob ${missing}. Upload that first.`);
  const id = randomId();
  pool.commit(() => pool.dispatcher.submit(id, study, { fresh, tokenId: caller.tokenId }));
  return { id, warnings: warningsBeforeRunning(study) };
}

/** With `wait_ms`, answers when the study ends or that time is up, whichever comes first. */
async function study(call: Call): Promise<unknown> {
  const waitMs = Math.min(Math.floor(Number(call.query.get('wait_ms'))), timing.requestSilenceMs / 2);
  if (recordOf(call).state === 'running' && waitMs > 0) {
    await once(call.pool.endings, call.id, { signal: AbortSignal.timeout(waitMs) }).catch(() => {});
  }
  return studyStatus(call.pool.dispatcher, recordOf(call));
}

function report(call: Call): unknown {
  const { id, state } = recordOf(call);
  if (state !== 'finished')
    throw new HttpError(409, `Study ${id} has no report, because its state is "${state}".`);
  return studyReport(call.pool.ledger, id);
}

const outputs = (call: Call): Readable => Readable.from(studyOutputs(call.pool.ledger, recordOf(call).id));

function blobId({ id }: Call): string {
  if (hashSchema.safeParse(id).success) return id;
  throw new HttpError(400, "A blob's id is 64 hexadecimal digits.");
}

const blobStored = (call: Call): unknown => ({ stored: call.pool.blobs.has(blobId(call)) });

async function storeBlob(call: Call): Promise<unknown> {
  return { id: await call.pool.blobs.write(call.request.iterator({ destroyOnReturn: false }), blobId(call)) };
}

function blob(call: Call): Readable {
  if (call.pool.blobs.has(blobId(call))) return call.pool.blobs.read(call.id);
  throw new HttpError(
    410,
    `The coordinator no longer has blob ${call.id}. Run the study again with --fresh.`,
  );
}

const routes: Route[] = [
  { method: 'GET', path: '/status', roles: READERS, answer: poolStatus },
  { method: 'POST', path: '/invites', roles: [], answer: invite },
  { method: 'POST', path: '/studies', roles: ['member'], answer: submit },
  { method: 'GET', path: '/studies/:id', roles: READERS, answer: study },
  { method: 'GET', path: '/studies/:id/report', roles: READERS, answer: report },
  { method: 'GET', path: '/studies/:id/outputs', roles: READERS, answer: outputs },
  { method: 'GET', path: '/blobs/:id', roles: invitedRoles, answer: blob },
  { method: 'GET', path: '/blobs/:id/stored', roles: ['member', 'agent'], answer: blobStored },
  { method: 'PUT', path: '/blobs/:id', roles: ['member', 'agent'], answer: storeBlob },
];

function answer(pool: Pool, request: IncomingMessage): unknown {
  const [path = '', query] = (request.url ?? '').split('?');
  for (const route of routes) {
    const match = new RegExp(`^${API_PATH}${route.path.replace(':id', '([^/]+)')}$`).exec(path);
    if (!match || route.method !== request.method) continue;
    const caller = pool.tokens.authorize(request, route.roles);
    return route.answer({ pool, caller, request, id: match[1] ?? '', query: new URLSearchParams(query) });
  }
  throw new HttpError(404, `This pairgrid ${VERSION} coordinator has no route ${request.method} ${path}.`);
}

export async function serveApi(
  pool: Pool,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const body = await answer(pool, request);
    if (body instanceof Readable) sendBytes(response, body);
    else sendJson(response, 200, body);
  } catch (error) {
    const status = statusOf(error);
    if (status === 500) pool.log.error({ err: error }, 'a request failed');
    sendJson(response, status, { error: messageOf(error) });
  }
}
