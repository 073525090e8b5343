// A coordinator's API, as functions.

import { setTimeout as sleep } from 'node:timers/promises';
import { readOwnerInvite } from '#coordinator/io/identity';
import type { InvitedRole, PoolStatus, RunOutputs, StudyStatus, Submitted } from '#shared/api';
import { OperationError } from '#shared/errors';
import { type Invite, parseInvite } from '#shared/invite';
import { timing } from '#shared/limits';
import type { Bytes } from '#shared/node/blobs';
import { retryDelayMs, UnreachableError } from '#shared/node/dial';
import { pairgridHome } from '#shared/node/home';
import { request, requestJson } from '#shared/node/request';
import { downloadBlob, uploadBlob } from '#shared/node/transfer';
import type { Report } from '#shared/report';
import type { Study } from '#shared/study';
import { coordinatorFolder } from './folders.ts';

/** The coordinator of this home, if one has ever run. */
export const ownInvite = (): Invite | undefined => readOwnerInvite(coordinatorFolder());

/** The pool at `url` or `PAIRGRID_URL`, or else this home's own. */
export function findPool(url: string | undefined): Invite {
  const given = url ?? (process.env.PAIRGRID_URL || undefined);
  const invite = given === undefined ? ownInvite() : parseInvite(given);
  if (invite) return invite;
  throw new OperationError(
    `No coordinator has run in ${pairgridHome()}. Start one with "pairgrid coordinator", or give a pool's invite URL in PAIRGRID_URL.`,
  );
}

export interface Follower {
  onStatus(status: StudyStatus): void;
  /** Called once for each outage. */
  onOutage(error: Error): void;
  signal?: AbortSignal;
}

const studyPath = (id: string): string => `/studies/${encodeURIComponent(id)}`;

export class PoolClient {
  readonly #invite: Invite;

  constructor(invite: Invite) {
    this.#invite = invite;
  }

  status(): Promise<PoolStatus> {
    return requestJson(this.#invite, 'GET', '/status');
  }

  invite(role: InvitedRole): Promise<{ url: string }> {
    return requestJson(this.#invite, 'POST', '/invites', { role });
  }

  submit(study: Study, fresh: boolean): Promise<Submitted> {
    return requestJson(this.#invite, 'POST', '/studies', { study, fresh });
  }

  study(id: string, waitMs = 0): Promise<StudyStatus> {
    return requestJson(this.#invite, 'GET', `${studyPath(id)}?wait_ms=${waitMs}`);
  }

  report(id: string): Promise<Report> {
    return requestJson(this.#invite, 'GET', `${studyPath(id)}/report`);
  }

  async *outputs(id: string): AsyncGenerator<RunOutputs> {
    const response = await request(this.#invite, 'GET', `${studyPath(id)}/outputs`);
    let unfinished = '';
    for await (const text of response.setEncoding('utf8')) {
      const lines = (unfinished + text).split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines) yield JSON.parse(line);
    }
  }

  upload(id: string, read: () => Bytes, signal?: AbortSignal): Promise<void> {
    return uploadBlob(this.#invite, id, read, signal);
  }

  blob(id: string): Bytes {
    return downloadBlob(this.#invite, id);
  }

  /** Resolves when the study has ended, however often the coordinator restarts on the way. */
  async follow(id: string, { onStatus, onOutage, signal }: Follower): Promise<StudyStatus> {
    for (let failures = 0; ; ) {
      signal?.throwIfAborted();
      try {
        const status = await this.study(id, timing.progressMs);
        failures = 0;
        onStatus(status);
        if (status.state !== 'running') return status;
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof UnreachableError)) throw error;
        if (failures === 0) onOutage(error);
        await sleep(retryDelayMs(failures++));
      }
    }
  }
}
