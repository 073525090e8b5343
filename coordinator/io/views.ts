// The API's answers, read from the scheduler's state and the ledger.
import type { AgentStatus, RunningShard, StudyStatus } from '#shared/api';
import { configValues } from '#shared/config';
import { hashData } from '#shared/node/hash';
import { VERSION } from '#shared/node/installation';
import type { Report } from '#shared/report';
import { waitingFor } from '../core/placement.ts';
import type { Agent, Lease, State } from '../core/state.ts';
import { assembleReport } from '../report/assemble.ts';
import { jsonMetrics, studyEvidence } from '../report/study-evidence.ts';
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

/** Of a finished study. */
export function studyReport(ledger: Ledger, studyId: string): Report {
  const study = ledger.study(studyId);
  const versions = ledger.runtimes(studyId).flatMap((runtime) => Object.entries(runtime));
  const versionsOf = (wanted: string): string[] =>
    [...new Set(versions.filter(([name]) => name === wanted).map(([, version]) => version))].sort();
  const provenance = {
    pairgrid: VERSION,
    study_id: studyId,
    code_hash: hashData(study.systems.map((system) => system.code)),
    snapshot: null,
    git: null,
    read_from: {},
    runtime: Object.fromEntries(versions.map(([name]) => [name, versionsOf(name)])),
  };
  return assembleReport(studyEvidence(study, ledger.countedRuns(studyId), provenance));
}
