// A coordinator's API, as functions.

import { timing } from '../model/limits.ts';
import type { Study } from '../model/study.ts';
import {
  type AgentStatus,
  hasEnded,
  type Invitation,
  type InvitedRole,
  type PoolStatus,
  type Revocation,
  type RunOutputs,
  type ShardStories,
  type Steering,
  type StudyStatus,
  type Submitted,
  type TokenRecord,
} from '../wire/api.ts';
import type { Invite } from '../wire/invite.ts';
import type { Report } from '../wire/report.ts';
import type { ConsoleCode, LogPiece, ShardPlace, ShardView, StudyView } from '../wire/views.ts';
import type { Bytes } from './blobs.ts';
import { unreachable } from './dial.ts';
import { type Patience, throughOutages } from './outages.ts';
import { request, requestJson } from './request.ts';
import { downloadBlob, uploadBlob } from './transfer.ts';

export interface Follower extends Patience {
  onStatus(status: StudyStatus): void;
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

  invite(role: InvitedRole, name?: string): Promise<Invitation> {
    return requestJson(this.#invite, 'POST', '/invites', { role, name });
  }

  consoleCode(): Promise<ConsoleCode> {
    return requestJson(this.#invite, 'POST', '/console/codes');
  }

  tokens(): Promise<TokenRecord[]> {
    return requestJson(this.#invite, 'GET', '/tokens');
  }

  revoke(id: string, strike: boolean): Promise<Revocation> {
    return requestJson(this.#invite, 'POST', `/tokens/${encodeURIComponent(id)}/revoke`, { strike });
  }

  submit(study: Study, { fresh, priority }: { fresh?: boolean; priority?: number }): Promise<Submitted> {
    return requestJson(this.#invite, 'POST', '/studies', { study, fresh, priority });
  }

  design(id: string): Promise<Study> {
    return requestJson(this.#invite, 'GET', `${studyPath(id)}/design`);
  }

  rerun(id: string, pairs: number): Promise<Submitted> {
    return requestJson(this.#invite, 'POST', `${studyPath(id)}/rerun`, { pairs });
  }

  steer(id: string, steering: Steering): Promise<StudyStatus> {
    return requestJson(this.#invite, 'POST', `${studyPath(id)}/${steering}`);
  }

  shards(id: string, filter: URLSearchParams): Promise<ShardStories> {
    return requestJson(this.#invite, 'GET', `${studyPath(id)}/shards?${filter}`);
  }

  view(id: string): Promise<StudyView> {
    return requestJson(this.#invite, 'GET', `${studyPath(id)}/view`);
  }

  shard(study: string, { system, config_index, seed }: ShardPlace): Promise<ShardView> {
    const query = new URLSearchParams({ system, config_index: String(config_index), seed: String(seed) });
    return requestJson(this.#invite, 'GET', `${studyPath(study)}/shard?${query}`);
  }

  log(attempt: string, from: number): Promise<LogPiece> {
    return requestJson(this.#invite, 'GET', `/attempts/${encodeURIComponent(attempt)}/log?from=${from}`);
  }

  drain(agent: string): Promise<AgentStatus> {
    return requestJson(this.#invite, 'POST', `/agents/${encodeURIComponent(agent)}/drain`);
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
    try {
      for await (const text of response.setEncoding('utf8')) {
        const lines = (unfinished + text).split('\n');
        unfinished = lines.pop() ?? '';
        for (const line of lines) yield JSON.parse(line);
      }
    } catch (error) {
      throw unreachable(this.#invite, 'waiting for its answer', error);
    }
  }

  upload(id: string, read: () => Bytes, signal?: AbortSignal): Promise<void> {
    return uploadBlob(this.#invite, id, read, signal);
  }

  blob(id: string): Bytes {
    return downloadBlob(this.#invite, id);
  }

  /** Resolves when the study has ended. */
  async follow(id: string, { onStatus, ...patience }: Follower): Promise<StudyStatus> {
    for (;;) {
      const status = await throughOutages(() => this.study(id, timing.progressMs), patience);
      onStatus(status);
      if (hasEnded(status.state)) return status;
    }
  }
}
