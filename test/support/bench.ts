// The scheduler with its real ledger and plan, driven by hand: no sockets, and a clock that the test moves.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { onTestFinished } from 'vitest';
import { Dispatcher } from '#coordinator/dispatch/dispatcher';
import { studyStatus } from '#coordinator/dispatch/status';
import { Ledger } from '#coordinator/ledger/ledger';
import { studyReport } from '#coordinator/ledger/study-report';
import { configValues } from '#shared/model/config';
import { timing } from '#shared/model/limits';
import { DIGEST, ideaWins, makeStudy, system, whole } from './studies.ts';

export const untuned = (seeds) =>
  makeStudy({ systems: [system('baseline', [0.2]), system('idea', [0.2])], seeds, tuningSeeds: [] });

export class Bench {
  nowMs = 0;
  starts = 0;
  sent = [];
  toRead = [];
  secrets = new Map();
  deletedCheckpoints = [];
  onSend = () => {};

  constructor({ duplicatesStragglers = false } = {}) {
    this.duplicatesStragglers = duplicatesStragglers;
    const folder = mkdtempSync(join(tmpdir(), 'pairgrid-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    this.path = join(folder, 'ledger.sqlite');
    this.restart();
  }

  /** As after kill -9: whatever was not committed is gone. */
  restart() {
    this.ledger?.database.close();
    this.ledger = new Ledger(this.path);
    this.dispatcher = new Dispatcher({
      ledger: this.ledger,
      secrets: this.secrets,
      log: pino({ level: 'silent' }),
      epoch: `e${this.starts++}`,
      leaseMs: timing.leaseMs,
      duplicatesStragglers: this.duplicatesStragglers,
      nowMs: () => this.nowMs,
      wake: () => {
        this.awake = true;
      },
      send: (to, message) => {
        this.onSend(message);
        this.sent.push({ to, ...message });
      },
      onStudyEnded() {},
      reread: (shard, result, _isWanted, done) => this.toRead.push({ shard, result, done }),
      deleteCheckpointFile: (blob) => this.deletedCheckpoints.push(blob),
    });
  }

  /** The messages sent since the last call, besides greetings. */
  settle() {
    while (this.awake) {
      this.awake = false;
      this.dispatcher.flush();
    }
    return this.sent.splice(0).filter(({ type }) => type !== 'welcome' && type !== 'heartbeat');
  }

  say(agent, message) {
    this.dispatcher.receive(agent, `token-${agent}`, message);
    return this.settle();
  }

  join(name, { deviceClass = 'cpu', holding = [], condition, ...terms } = {}) {
    const usual = { version: '1', instance: 'first', slots: 1, digests: [DIGEST], gpus: [], labels: [] };
    const offer = { ...usual, name, deviceClasses: { builtin: deviceClass }, ...terms };
    return this.say(name, { type: 'hello', secret: name, offer, holding, condition });
  }

  submit(id, study, terms = {}) {
    this.dispatcher.submit(id, study, { fresh: false, priority: 0, member: 'owner', ...terms });
    return this.settle();
  }

  finish({ to, attemptId, shard }, outcome = {}) {
    const metrics = ideaWins({ ...shard, ...configValues(shard.config) });
    const result = { kind: 'result', metrics, seconds: 1, curves: {}, runtime: {} };
    return this.say(to, { type: 'finished', attemptId, outcome: { ...result, ...outcome } });
  }

  /** Finishes these assignments and all that follow. Returns them all. */
  finishAll(messages) {
    const assigned = assignments(messages);
    for (const assignment of assigned) assigned.push(...assignments(this.finish(assignment)));
    return assigned;
  }

  steer(id, steering) {
    this.dispatcher.steer(id, steering);
    return this.settle();
  }

  pass(ms) {
    this.nowMs += ms;
    this.dispatcher.dispatch({ type: 'tick' });
    return this.settle();
  }

  status = (id) => studyStatus(this.dispatcher, this.ledger.studyRecords(id)[0]);
  report = (id) => whole(studyReport(this.ledger, id));
}

export const assignments = (messages) =>
  messages
    .filter(({ type }) => type === 'assign')
    .flatMap(({ more = [], ...first }) => [
      first,
      ...more.map(({ attemptId, ...own }) => ({ ...first, attemptId, shard: { ...first.shard, ...own } })),
    ]);
export const brief = (messages) =>
  messages.map(({ to, type, shard }) =>
    [to, type, shard?.system, shard?.seed].filter((part) => part !== undefined).join(' '),
  );
export const FAILURE = { kind: 'failure', reason: 'error', message: 'boom' };
