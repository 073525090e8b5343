// The ledger: every study, attempt and result, in SQLite. Nothing is durable until `commit`.
import type { RunOutputs, StudyFailure, StudyState } from '#shared/api';
import { decodeMetrics, encodeMetrics } from '#shared/metrics';
import { Database } from '#shared/node/database';
import type { Failure, Result, Shard } from '#shared/shard';
import type { Phase, Study } from '#shared/study';
import type { AttemptEnd, RecordedAttempt } from '../core/events.ts';
import type { Attempt, KnownResult, Tally } from '../core/state.ts';
import type { RecordedRun } from '../report/study-evidence.ts';
import { migrations } from './schema.ts';

export interface StudyRecord extends Tally {
  id: string;
  name: string;
  state: StudyState;
  fresh: boolean;
  shards: number;
  submittedAt: string;
  failure: StudyFailure | null;
}

/** A row whose named fields are still as SQLite holds them. */
type Stored<Row, Text extends keyof Row, Flag extends keyof Row = never> = Omit<Row, Text | Flag> &
  Record<Text, string> &
  Record<Flag, number>;

const STUDY_COLUMNS = `id, name, state, fresh, shards, submitted_at AS submittedAt,
  coalesce(done, 0) AS done, coalesce(cached, 0) AS cached, coalesce(failure, 'null') AS failure`;

const ATTEMPT_COLUMNS = 'id, key, study_id AS studyId, agent_id AS agentId, device_class AS deviceClass';

const COUNTED_RESULTS = `counted c JOIN attempts a ON a.id = c.attempt_id JOIN results r ON r.attempt_id = a.id
  WHERE c.study_id = ?`;

const now = (): string => new Date().toISOString();

export class Ledger {
  readonly database: Database;

  constructor(path: string) {
    this.database = new Database(path, migrations);
  }

  addStudy(id: string, study: Study, options: { fresh: boolean; shards: number; tokenId: string }): void {
    this.database.write(
      `INSERT INTO studies (id, name, state, fresh, shards, token_id, submitted_at, study)
       VALUES (?, ?, 'running', ?, ?, ?, ?, ?)`,
      ...[
        id,
        study.name,
        Number(options.fresh),
        options.shards,
        options.tokenId,
        now(),
        JSON.stringify(study),
      ],
    );
  }

  endStudy(id: string, state: StudyState, tally: Tally, failure?: StudyFailure): void {
    this.database.write(
      'UPDATE studies SET state = ?, ended_at = ?, done = ?, cached = ?, failure = ? WHERE id = ?',
      ...[state, now(), tally.done, tally.cached, failure ? JSON.stringify(failure) : null, id],
    );
  }

  /** Oldest first: every study, or the one with this id. */
  studyRecords(id?: string): StudyRecord[] {
    type Row = Stored<StudyRecord, 'failure', 'fresh'>;
    const rows =
      id === undefined
        ? this.database.all<Row>(`SELECT ${STUDY_COLUMNS} FROM studies ORDER BY rowid`)
        : this.database.all<Row>(`SELECT ${STUDY_COLUMNS} FROM studies WHERE id = ?`, id);
    return rows.map((row) => ({ ...row, fresh: row.fresh === 1, failure: JSON.parse(row.failure) }));
  }

  study(id: string): Study {
    const row = this.database.first<{ study: string }>('SELECT study FROM studies WHERE id = ?', id);
    if (!row) throw new Error(`The ledger has no study ${id}.`);
    return JSON.parse(row.study);
  }

  startAttempt(attempt: Attempt, agentName: string, tokenId: string | null): void {
    const { id, key, studyId, agentId, deviceClass } = attempt;
    this.database.write(
      `INSERT INTO attempts (id, key, study_id, agent_id, agent_name, token_id, device_class, started_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, key, studyId, agentId, agentName, tokenId, deviceClass, now()],
    );
  }

  /** An `end` of null reopens the attempt. */
  endAttempt(id: string, end: AttemptEnd | null, failure?: Failure): void {
    this.database.write(
      'UPDATE attempts SET ending = ?, ended_at = ?, failure = ? WHERE id = ?',
      ...[end, end && now(), failure ? JSON.stringify(failure) : null, id],
    );
  }

  attempt(id: string): RecordedAttempt | undefined {
    return this.database.all<RecordedAttempt>(
      `SELECT ${ATTEMPT_COLUMNS}, ending AS "end" FROM attempts WHERE id = ?`,
      id,
    )[0];
  }

  openAttempts(): Attempt[] {
    return this.database.all(`SELECT ${ATTEMPT_COLUMNS} FROM attempts WHERE ending IS NULL`);
  }

  addResult(attemptId: string, { kind: _, seconds, metrics, runtime, ...details }: Result): void {
    this.database.write(
      'INSERT INTO results (attempt_id, seconds, metrics, runtime, details) VALUES (?, ?, ?, ?, ?)',
      ...[
        attemptId,
        seconds,
        JSON.stringify(encodeMetrics(metrics)),
        JSON.stringify(runtime),
        JSON.stringify(details),
      ],
    );
  }

  /** The asking study's own results first, then the latest study's; within one study, the first to arrive. */
  resultsFor(key: string, studyId: string): KnownResult[] {
    return this.database
      .all<Stored<KnownResult, 'metrics'>>(
        `SELECT a.id AS attemptId, a.study_id AS studyId, a.device_class AS deviceClass, r.metrics
         FROM attempts a JOIN results r ON r.attempt_id = a.id JOIN studies s ON s.id = a.study_id
         WHERE a.key = ? ORDER BY a.study_id = ? DESC, s.rowid DESC, r.position`,
        ...[key, studyId],
      )
      .map((row) => ({ ...row, metrics: decodeMetrics(JSON.parse(row.metrics)) }));
  }

  countResult(studyId: string, phase: Phase, shard: Shard, attemptId: string): void {
    this.database.write(
      'INSERT INTO counted (study_id, phase, key, system, config, seed, attempt_id) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[studyId, phase, shard.key, shard.system, JSON.stringify(shard.config), shard.seed, attemptId],
    );
  }

  countedRuns(studyId: string): RecordedRun[] {
    return this.database
      .all<Stored<RecordedRun, 'config' | 'metrics', 'cached'>>(
        `SELECT c.phase, c.system, c.config, c.seed, a.id AS attemptId, a.agent_name AS agent,
           a.device_class AS deviceClass, a.study_id != c.study_id AS cached, r.seconds, r.metrics,
           (SELECT count(*) FROM attempts t WHERE t.key = a.key AND t.study_id = a.study_id) AS attempts
         FROM ${COUNTED_RESULTS}`,
        studyId,
      )
      .map((row) => ({
        ...row,
        config: JSON.parse(row.config),
        metrics: decodeMetrics(JSON.parse(row.metrics)),
        cached: row.cached === 1,
      }));
  }

  tally(studyId: string): Tally {
    const [tally] = this.database.all<Tally>(
      `SELECT count(DISTINCT c.key) AS done, count(DISTINCT iif(a.study_id != c.study_id, c.key, NULL)) AS cached
       FROM ${COUNTED_RESULTS}`,
      studyId,
    );
    return tally ?? { done: 0, cached: 0 };
  }

  /** What a result holds besides its metrics. In its curves, NaN has become null. */
  details(attemptId: string): Pick<RunOutputs, 'curves' | 'log' | 'artifacts'> & Pick<Result, 'readFrom'> {
    const row = this.database.first<{ details: string }>(
      'SELECT details FROM results WHERE attempt_id = ?',
      attemptId,
    );
    return JSON.parse(row?.details ?? '{"curves":{}}');
  }

  /** Each distinct runtime among a study's counted results. */
  runtimes(studyId: string): Result['runtime'][] {
    return this.database
      .all<{ runtime: string }>(`SELECT DISTINCT r.runtime FROM ${COUNTED_RESULTS}`, studyId)
      .map((row) => JSON.parse(row.runtime));
  }
}
