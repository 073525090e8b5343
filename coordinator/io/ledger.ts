// The ledger: every study, attempt and result, in SQLite. Nothing is durable until `commit`.

import type { AttemptEnd, AttemptStory, RunOutputs, StudyFailure, StudyState } from '#shared/api';
import { MiB } from '#shared/limits';
import { decodeMetrics, encodeMetrics, type Metrics } from '#shared/metrics';
import { Database } from '#shared/node/database';
import { VERSION } from '#shared/node/installation';
import type { Failure, Result, Shard } from '#shared/shard';
import type { Phase, Study } from '#shared/study';
import type { StudyView } from '#shared/views';
import type { RecordedAttempt } from '../core/events.ts';
import type { Attempt, KnownResult, SavedCheckpoint, Tally, Terms } from '../core/state.ts';
import type { Duplicate } from '../report/integrity.ts';
import type { RecordedRun } from '../report/study-evidence.ts';
import { migrations } from './schema.ts';

export interface StudyRecord extends Tally, Terms {
  id: string;
  name: string;
  state: StudyState;
  shards: number;
  submittedAt: string;
  failure: StudyFailure | null;
}

type HistoryRow = Omit<AttemptStory, 'metric' | 'counted'> & { metrics: Metrics | null };

/** A row whose named fields are still as SQLite holds them. */
type Stored<Row, Text extends keyof Row, Flag extends keyof Row = never> = Omit<Row, Text | Flag> &
  Record<Text, string> &
  Record<Flag, number>;

const STUDY_COLUMNS = `id, name, state, fresh, priority, token_id AS member, shards, submitted_at AS submittedAt,
  coalesce(done, 0) AS done, coalesce(cached, 0) AS cached, coalesce(failure, 'null') AS failure`;

const ATTEMPT_COLUMNS =
  'id, key, study_id AS studyId, agent_id AS agentId, device_class AS deviceClass, seat';

const COUNTED_RESULTS = `counted c JOIN attempts a ON a.id = c.attempt_id JOIN results r ON r.attempt_id = a.id
  WHERE c.study_id = ?`;

const IS_STRUCK = 'EXISTS (SELECT 1 FROM tokens t WHERE t.id = a.token_id AND t.struck_at IS NOT NULL)';

const SCORES_PER_PAGE = 2000;

export interface CountedScore {
  phase: Phase;
  system: string;
  /** As JSON. */
  config: string;
  seed: number;
  metrics: Metrics;
}

type StudyRow = Stored<StudyRecord, 'failure', 'fresh'>;

const studyRecordOf = (row: StudyRow): StudyRecord => ({
  ...row,
  fresh: row.fresh === 1,
  failure: JSON.parse(row.failure),
});

const now = (): string => new Date().toISOString();

export class Ledger {
  readonly path: string;
  readonly database: Database;

  constructor(path: string) {
    this.path = path;
    this.database = new Database(path, migrations);
  }

  /** Commits. */
  takesWrites(): boolean {
    try {
      this.database.write('INSERT INTO scratch VALUES (zeroblob(?))', MiB / 4);
      this.database.commit();
      this.database.write('DELETE FROM scratch');
      this.database.commit();
      return true;
    } catch {
      this.database.rollBack();
      return false;
    }
  }

  addStudy(id: string, study: Study, { fresh, priority, member }: Terms, shards: number): void {
    this.database.write(
      `INSERT INTO studies (id, name, state, fresh, priority, shards, token_id, submitted_at, study)
       VALUES (?, ?, 'running', ?, ?, ?, ?, ?, ?)`,
      ...[id, study.name, Number(fresh), priority, shards, member, now(), JSON.stringify(study)],
    );
  }

  /** For a study that has not ended, or no longer has. */
  setStudyState(id: string, state: StudyState): void {
    this.database.write(
      'UPDATE studies SET state = ?, ended_at = NULL, failure = NULL WHERE id = ?',
      state,
      id,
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
    const rows =
      id === undefined
        ? this.database.all<StudyRow>(`SELECT ${STUDY_COLUMNS} FROM studies ORDER BY rowid`)
        : this.database.all<StudyRow>(`SELECT ${STUDY_COLUMNS} FROM studies WHERE id = ?`, id);
    return rows.map(studyRecordOf);
  }

  /** Those under way, then up to `mostEnded` of the others, each the newest first. */
  latestStudies(mostEnded: number): { records: StudyRecord[]; older: number } {
    const select = `SELECT ${STUDY_COLUMNS} FROM studies WHERE ended_at IS`;
    const records = [
      ...this.database.all<StudyRow>(`${select} NULL ORDER BY rowid DESC`),
      ...this.database.all<StudyRow>(`${select} NOT NULL ORDER BY ended_at DESC LIMIT ?`, mostEnded),
    ].map(studyRecordOf);
    const all = this.database.first<{ count: number }>('SELECT count(*) AS count FROM studies')?.count ?? 0;
    return { records, older: all - records.length };
  }

  study(id: string): Study {
    const row = this.database.first<{ study: string }>('SELECT study FROM studies WHERE id = ?', id);
    if (!row) throw new Error(`The ledger has no study ${id}.`);
    return JSON.parse(row.study);
  }

  startAttempt(attempt: Attempt, agentName: string, tokenId: string | null): void {
    const { id, key, studyId, agentId, deviceClass, seat } = attempt;
    this.database.write(
      `INSERT INTO attempts (id, key, study_id, agent_id, agent_name, token_id, device_class, seat, started_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, key, studyId, agentId, agentName, tokenId, deviceClass, JSON.stringify(seat), now()],
    );
  }

  /** An `end` of null reopens the attempt. */
  endAttempt(id: string, end: AttemptEnd | null, failure?: Failure): void {
    this.database.write(
      'UPDATE attempts SET ending = ?, ended_at = ?, failure = ?, log = ? WHERE id = ?',
      ...[
        end,
        end && now(),
        failure ? JSON.stringify({ ...failure, log: undefined }) : null,
        failure?.log ? JSON.stringify(failure.log) : null,
        id,
      ],
    );
  }

  attempt(id: string): RecordedAttempt | undefined {
    const [row] = this.database.all<Stored<RecordedAttempt, 'seat', 'struck'>>(
      `SELECT ${ATTEMPT_COLUMNS}, ending AS "end", ${IS_STRUCK} AS struck FROM attempts a WHERE id = ?`,
      id,
    );
    return row && { ...row, seat: JSON.parse(row.seat), struck: row.struck === 1 };
  }

  openAttempts(): Attempt[] {
    return this.database
      .all<Stored<Attempt, 'seat'>>(`SELECT ${ATTEMPT_COLUMNS} FROM attempts WHERE ending IS NULL`)
      .map((row) => ({ ...row, seat: JSON.parse(row.seat) }));
  }

  saveCheckpoint({ key, attemptId, checkpoint }: SavedCheckpoint): void {
    this.database.write(
      'INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)',
      key,
      attemptId,
      JSON.stringify(checkpoint),
    );
  }

  dropCheckpoint(key: string): void {
    this.database.write('DELETE FROM checkpoints WHERE key = ?', key);
  }

  checkpoints(): SavedCheckpoint[] {
    return this.database
      .all<Stored<SavedCheckpoint, 'checkpoint'>>(
        `SELECT c.key, a.study_id AS studyId, a.id AS attemptId, c.checkpoint
         FROM checkpoints c JOIN attempts a ON a.id = c.attempt_id WHERE NOT ${IS_STRUCK}`,
      )
      .map((row) => ({ ...row, checkpoint: JSON.parse(row.checkpoint) }));
  }

  addResult(
    attemptId: string,
    { kind: _, seconds, metrics, runtime, resumedFrom, ...details }: Result,
  ): void {
    this.database.write(
      'INSERT INTO results (attempt_id, seconds, metrics, runtime, details, resumed_from) VALUES (?, ?, ?, ?, ?, ?)',
      ...[
        attemptId,
        seconds,
        JSON.stringify(encodeMetrics(metrics)),
        JSON.stringify(runtime),
        JSON.stringify(details),
        resumedFrom ? JSON.stringify(resumedFrom) : null,
      ],
    );
  }

  /** The asking study's own results first, then the latest study's; within one study, the first to arrive. */
  resultsFor(key: string, studyId: string): KnownResult[] {
    return this.database
      .all<Stored<KnownResult, 'metrics'>>(
        `SELECT a.id AS attemptId, a.study_id AS studyId, a.device_class AS deviceClass, r.metrics
         FROM attempts a JOIN results r ON r.attempt_id = a.id JOIN studies s ON s.id = a.study_id
         WHERE a.key = ? AND NOT ${IS_STRUCK} ORDER BY a.study_id = ? DESC, s.rowid DESC, r.position`,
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
      .all<Stored<RecordedRun, 'config' | 'metrics' | 'gpus' | 'resumedFrom', 'cached'>>(
        `SELECT c.phase, c.system, c.config, c.seed, a.id AS attemptId, a.agent_name AS agent,
           a.device_class AS deviceClass, a.study_id != c.study_id AS cached, r.seconds, r.metrics,
           a.seat -> 'gpus' AS gpus, coalesce(r.resumed_from, '[]') AS resumedFrom,
           (SELECT count(*) FROM attempts t WHERE t.key = a.key AND t.study_id = a.study_id) AS attempts
         FROM ${COUNTED_RESULTS}`,
        studyId,
      )
      .map((row) => ({
        ...row,
        config: JSON.parse(row.config),
        metrics: decodeMetrics(JSON.parse(row.metrics)),
        gpus: JSON.parse(row.gpus),
        resumedFrom: JSON.parse(row.resumedFrom),
        cached: row.cached === 1,
      }));
  }

  /** A page at a time. Each comes as one text, because every value that crosses from SQLite has a price. */
  *countedScores(studyId: string): Generator<CountedScore[]> {
    type Row = [
      key: string,
      system: string,
      config: string,
      seed: number,
      metrics: Record<string, number | string>,
    ];
    for (const phase of ['tune', 'pair'] as const) {
      for (let after: string | undefined = ''; after !== undefined; ) {
        const page: { rows: string } | undefined = this.database.first(
          `SELECT json_group_array(json_array(key, system, config, seed, json(metrics))) AS rows
           FROM (SELECT c.key, c.system, c.config, c.seed, r.metrics FROM counted c JOIN results r ON r.attempt_id = c.attempt_id
             WHERE c.study_id = ? AND c.phase = ? AND c.key > ? ORDER BY c.key LIMIT ${SCORES_PER_PAGE})`,
          ...[studyId, phase, after],
        );
        const rows: Row[] = JSON.parse(page?.rows ?? '[]');
        yield rows.map(([, system, config, seed, metrics]) => ({
          phase,
          system,
          config,
          seed,
          metrics: decodeMetrics(metrics),
        }));
        after = rows[SCORES_PER_PAGE - 1]?.[0];
      }
    }
  }

  /** Where both phases count the shard, the paired run stands for it. */
  countedAttempt(studyId: string, key: string): string | undefined {
    return this.database.first<{ attempt_id: string }>(
      "SELECT attempt_id FROM counted WHERE study_id = ? AND phase IN ('pair', 'tune') AND key = ? ORDER BY phase",
      ...[studyId, key],
    )?.attempt_id;
  }

  /** Counted shards that took more than one attempt, those that took most first. */
  retriedShards(studyId: string): Pick<CountedScore, 'system' | 'config' | 'seed'>[] {
    return this.database.all(
      `SELECT c.system, c.config, c.seed FROM attempts a
       CROSS JOIN counted c ON c.study_id = a.study_id AND c.phase IN ('pair', 'tune') AND c.key = a.key
       WHERE a.study_id = ? AND a.ending != 'result' GROUP BY a.key ORDER BY count(DISTINCT a.id) DESC LIMIT 1000`,
      studyId,
    );
  }

  finalView(studyId: string): StudyView | undefined {
    const row = this.database.first<{ view: string }>(
      'SELECT view FROM final_views WHERE study_id = ? AND version = ?',
      studyId,
      VERSION,
    );
    return row && JSON.parse(row.view);
  }

  keepFinalView(studyId: string, view: StudyView): void {
    this.database.write(
      'INSERT OR REPLACE INTO final_views VALUES (?, ?, ?)',
      studyId,
      VERSION,
      JSON.stringify(view),
    );
  }

  dropFinalViews(): void {
    this.database.write('DELETE FROM final_views');
  }

  metricsOf(attemptId: string): Metrics {
    const row = this.database.first<{ metrics: string }>(
      'SELECT metrics FROM results WHERE attempt_id = ?',
      attemptId,
    );
    return decodeMetrics(JSON.parse(row?.metrics ?? '{}'));
  }

  tally(studyId: string): Tally {
    const [tally] = this.database.all<Tally>(
      `SELECT count(DISTINCT c.key) AS done, count(DISTINCT iif(a.study_id != c.study_id, c.key, NULL)) AS cached
       FROM ${COUNTED_RESULTS}`,
      studyId,
    );
    return tally ?? { done: 0, cached: 0 };
  }

  /** Every attempt at a shard, oldest first. */
  history(key: string): HistoryRow[] {
    return this.database
      .all<Stored<HistoryRow, 'failure' | 'metrics' | 'gpus', 'struck'>>(
        `SELECT a.id, a.study_id AS study, a.agent_name AS agent, a.device_class, a.started_at, a.ended_at, a.ending,
           a.seat -> 'gpus' AS gpus,
           coalesce(a.failure, 'null') AS failure, coalesce(r.metrics, '') AS metrics, ${IS_STRUCK} AS struck
         FROM attempts a LEFT JOIN results r ON r.attempt_id = a.id WHERE a.key = ? ORDER BY a.rowid`,
        key,
      )
      .map((row) => ({
        ...row,
        gpus: JSON.parse(row.gpus),
        failure: JSON.parse(row.failure),
        metrics: row.metrics ? decodeMetrics(JSON.parse(row.metrics)) : null,
        struck: row.struck === 1,
      }));
  }

  duplicates(studyId: string): Duplicate[] {
    return this.database
      .all<Stored<Duplicate, 'metrics'>>(
        `SELECT DISTINCT first.id AS countedAttemptId, a.id, a.agent_name AS agent, r.metrics
         FROM counted c JOIN attempts first ON first.id = c.attempt_id
         JOIN attempts a ON a.key = first.key AND a.study_id = first.study_id AND a.device_class = first.device_class
         JOIN results r ON r.attempt_id = a.id
         WHERE c.study_id = ? AND a.id != first.id AND NOT ${IS_STRUCK}`,
        studyId,
      )
      .map((row) => ({ ...row, metrics: decodeMetrics(JSON.parse(row.metrics)) }));
  }

  #count(from: string, parameter: string): number {
    return (
      this.database.first<{ count: number }>(`SELECT count(DISTINCT a.id) AS count FROM ${from}`, parameter)
        ?.count ?? 0
    );
  }

  resultCountOf(tokenId: string): number {
    return this.#count("attempts a WHERE a.token_id = ? AND a.ending = 'result'", tokenId);
  }

  /** How many of the results that the study counts have been struck. */
  struckCount(studyId: string): number {
    return this.#count(`${COUNTED_RESULTS} AND ${IS_STRUCK}`, studyId);
  }

  /** Makes the study count afresh. Whatever is still sound comes straight back from the cache. */
  uncount(studyId: string): void {
    this.database.write('DELETE FROM final_views WHERE study_id = ?', studyId);
    this.database.write('DELETE FROM counted WHERE study_id = ?', studyId);
  }

  /** What an attempt left besides its metrics. In its curves, NaN has become null. */
  details(attemptId: string): Pick<RunOutputs, 'curves' | 'log' | 'artifacts'> & Pick<Result, 'readFrom'> {
    const row = this.database.first<{ details: string | null; log: string | null }>(
      'SELECT r.details, a.log FROM attempts a LEFT JOIN results r ON r.attempt_id = a.id WHERE a.id = ?',
      attemptId,
    );
    return row?.details
      ? JSON.parse(row.details)
      : { curves: {}, ...(row?.log && { log: JSON.parse(row.log) }) };
  }

  /** Each distinct runtime among a study's counted results. */
  runtimes(studyId: string): Result['runtime'][] {
    return this.database
      .all<{ runtime: string }>(`SELECT DISTINCT r.runtime FROM ${COUNTED_RESULTS}`, studyId)
      .map((row) => JSON.parse(row.runtime));
  }
}
