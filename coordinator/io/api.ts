// The HTTP JSON API. Every route needs a bearer token.
import { type EventEmitter, once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { API_PATH, type InvitedRole, invitedRoles, type PoolStatus, type Submitted } from '#shared/api';
import { messageOf } from '#shared/errors';
import { randomId } from '#shared/ids';
import { formatAddress, formatInvite, type Invite } from '#shared/invite';
import { timing } from '#shared/limits';
import { VERSION } from '#shared/node/installation';
import type { Logger } from '#shared/node/log';
import { studySchema } from '#shared/study';
import { didYouMean } from '#shared/suggest';
import { designWarnings } from '../study/design-warnings.ts';
import type { Dispatcher } from './dispatcher.ts';
import { HttpError, readJson, sendJson, statusOf } from './http.ts';
import type { Ledger, StudyRecord } from './ledger.ts';
import type { Caller, Tokens } from './tokens.ts';
import { agentStatus, studyReport, studyStatus } from './views.ts';

export interface Pool {
  dispatcher: Dispatcher;
  ledger: Ledger;
  tokens: Tokens;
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
  const id = randomId();
  pool.commit(() => pool.dispatcher.submit(id, study, { fresh, tokenId: caller.tokenId }));
  return { id, warnings: designWarnings(study) };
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

const routes: Route[] = [
  { method: 'GET', path: '/status', roles: READERS, answer: poolStatus },
  { method: 'POST', path: '/invites', roles: [], answer: invite },
  { method: 'POST', path: '/studies', roles: ['member'], answer: submit },
  { method: 'GET', path: '/studies/:id', roles: READERS, answer: study },
  { method: 'GET', path: '/studies/:id/report', roles: READERS, answer: report },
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
    sendJson(response, 200, await answer(pool, request));
  } catch (error) {
    const status = statusOf(error);
    if (status === 500) pool.log.error({ err: error }, 'a request failed');
    sendJson(response, status, { error: messageOf(error) });
  }
}
