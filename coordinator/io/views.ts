// The API's answers, read from the scheduler's state and the ledger.

import type { AgentStatus, RunningShard, RunOutputs, StudyStatus } from '#shared/api';
import { projectOf } from '#shared/code';
import { configValues } from '#shared/config';
import { measuredName } from '#shared/metrics';
import { hashData } from '#shared/node/hash';
import type { Report } from '#shared/report';
import type { Study } from '#shared/study';
import { waitingFor } from '../core/placement.ts';
import type { Agent, Lease, State } from '../core/state.ts';
import { assembleReport } from '../report/assemble.ts';
import { inStudyOrder, jsonMetrics, type RecordedRun, studyEvidence } from '../report/study-evidence.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Ledger, StudyRecord } from './ledger.ts';

export function studyStatus(dispatcher: Dispatcher, record: StudyRecord): StudyStatus {
  const { state } = dispatcher;
  const { id } = record;
  const { done, cached } = state.studies.get(id)?.tally ?? record;
  const leases = state.leasesByStudy.get(id);
  const partial = leases.reduce((sum, lease) => sum + (lease.progress?.fraction ?? 0), 0);
  return {
    id,
    name: record.name,
    state: record.state,
    phase: dispatcher.phaseOf(id) ?? null,
    submitted_at: record.submittedAt,
    shards: { total: record.shards, done, cached, running: leases.length, partial },
    waiting_for: waitingFor(state, id),
    failure: record.failure,
  };
}

function runningShard(state: State, { attempt, progress }: Lease): RunningShard[] {
  const [task] = state.tasksByKey.get(attempt.key);
  if (!task) return [];
  const { system, config, seed } = task.shard;
  const latest = { step: progress?.step ?? null, metrics: jsonMetrics(progress?.metrics ?? {}) };
  return [{ study: attempt.studyId, system, config: configValues(config), seed, ...latest }];
}

export function agentStatus(state: State, { id, offer, draining, goneAtMs }: Agent): AgentStatus {
  const present = draining ? 'draining' : 'ready';
  return {
    id,
    name: offer.name,
    version: offer.version,
    state: goneAtMs === undefined ? present : 'away',
    slots: offer.slots,
    device_classes: [...new Set(Object.values(offer.deviceClasses))],
    running: state.leasesByAgent.get(id).flatMap((lease) => runningShard(state, lease)),
  };
}

/** The printed lines that one of the paired runs' metric and select_on were read from. */
function linesRead(ledger: Ledger, study: Study, runs: readonly RecordedRun[]): Record<string, string> {
  const [firstSeed] = study.seeds;
  const lines = runs
    .filter((run) => run.phase === 'pair' && run.seed === firstSeed)
    .sort((a, b) => Number(a.system === study.systems[0].name) - Number(b.system === study.systems[0].name))
    .flatMap(({ attemptId, metrics }) => {
      const readFrom = new Map(Object.entries(ledger.details(attemptId).readFrom ?? {}));
      return [study.metric, study.selectOn].map((name) => [
        name,
        readFrom.get(measuredName(metrics, name) ?? ''),
      ]);
    });
  return Object.fromEntries(lines.filter(([, line]) => line !== undefined));
}

/** Of a finished study. */
export function studyReport(ledger: Ledger, studyId: string): Report {
  const study = ledger.study(studyId);
  const runs = ledger.countedRuns(studyId);
  const versions = ledger.runtimes(studyId).flatMap((runtime) => Object.entries(runtime));
  const versionsOf = (wanted: string): string[] =>
    [...new Set(versions.filter(([name]) => name === wanted).map(([, version]) => version))].sort();
  const provenance = {
    pairgrid: study.about.pairgrid,
    study_id: studyId,
    code_hash: hashData(study.systems.map((system) => system.code)),
    snapshot: projectOf(study.systems[0].code)?.snapshot ?? null,
    git: study.about.git ?? null,
    runtime: Object.fromEntries(versions.map(([name]) => [name, versionsOf(name)])),
    read_from: linesRead(ledger, study, runs),
  };
  return assembleReport(studyEvidence(study, runs, provenance));
}

/** A JSON line for each counted run that left anything, read from the ledger as it is wanted. */
export function* studyOutputs(ledger: Ledger, studyId: string): Generator<string> {
  const runs = inStudyOrder(ledger.study(studyId), ledger.countedRuns(studyId));
  // Where both phases count a shard, the paired run stands for it.
  const byShard = new Map(runs.map((run) => [JSON.stringify([run.system, run.config, run.seed]), run]));
  for (const { system, config, seed, attemptId } of byShard.values()) {
    const { curves, log, artifacts } = ledger.details(attemptId);
    const outputs: RunOutputs = { system, config: configValues(config), seed, curves, log, artifacts };
    if (log || artifacts || Object.keys(curves).length > 0) yield `${JSON.stringify(outputs)}\n`;
  }
}
