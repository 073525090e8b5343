// What a route of the HTTP API is, and what it is given.

import type { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { distance } from 'fastest-levenshtein';
import type { InvitedRole } from '#shared/api';
import type { Contact } from '#shared/invite';
import type { BlobStore } from '#shared/node/blobs';
import type { Logger } from '#shared/node/log';
import { didYouMean } from '#shared/suggest';
import type { AgentLinks } from '../io/agent-links.ts';
import { HttpError } from '../io/http.ts';
import type { Ledger } from '../io/ledger.ts';
import type { Supervisor } from '../io/supervisor.ts';
import type { Tokens } from '../io/tokens.ts';

export interface Pool {
  supervisor: Supervisor;
  ledger: Ledger;
  tokens: Tokens;
  blobs: BlobStore;
  /** Apart from the other blobs, because each is deleted once its shard has got further. */
  checkpoints: BlobStore;
  links: AgentLinks;
  log: Logger;
  /** Emits a study's id when it ends. */
  endings: EventEmitter;
  /** How others reach this coordinator. */
  contact: Contact;
}

export interface Call {
  pool: Pool;
  tokenId: string;
  request: IncomingMessage;
  /** The `:id` of the path. */
  id: string;
  query: URLSearchParams;
}

export interface Route {
  method: string;
  path: string;
  /** Besides the owner. */
  roles: readonly InvitedRole[];
  /** JSON, or a stream of bytes. */
  answer(call: Call): unknown;
}

/** Only a near miss is offered, since ids are random and the command may be a cancel. */
export const notFound = (noun: string, id: string, ids: readonly string[], listedBy: string): HttpError =>
  new HttpError(
    404,
    [
      `The pool has no ${noun} "${id}".`,
      didYouMean(
        id,
        ids.filter((known) => distance(id, known) <= 2),
      ),
      `"pairgrid ${listedBy}" lists them.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
