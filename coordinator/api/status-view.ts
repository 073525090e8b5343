// The state of studies and agents, as the API gives it.

import type { AgentStatus, RunningShard, StudyStatus } from '#shared/api';
import { configValues } from '#shared/config';
import { gpuStatus } from '#shared/devices';
import type { Agent, Lease, State } from '../core/state.ts';
import { studyWaitsFor } from '../core/waiting.ts';
import type { Dispatcher } from '../io/dispatcher.ts';
import type { StudyRecord } from '../io/ledger.ts';
import { jsonMetrics } from '../report/study-evidence.ts';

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
    priority: record.priority,
    phase: dispatcher.phaseOf(id) ?? null,
    submitted_at: record.submittedAt,
    submitted_by: record.member,
    shards: { total: record.shards, done, cached, running: leases.length, partial },
    waiting_for: studyWaitsFor(state, id),
    failure: record.failure,
  };
}

function runningShard(state: State, { attempt, progress }: Lease): RunningShard[] {
  const [task] = state.tasksByKey.get(attempt.key);
  if (!task) return [];
  const { system, config, seed } = task.shard;
  const latest = { step: progress?.step ?? null, metrics: jsonMetrics(progress?.metrics ?? {}) };
  return [
    {
      study: attempt.studyId,
      system,
      config: configValues(config),
      seed,
      gpus: attempt.seat.gpus,
      ...latest,
    },
  ];
}

export function agentStatus(dispatcher: Dispatcher, agent: Agent): AgentStatus {
  const { id, offer, condition, draining, goneAtMs } = agent;
  const { state } = dispatcher;
  const willing = state.quarantined.has(id) ? 'quarantined' : 'ready';
  const present = draining ? 'draining' : willing;
  return {
    id,
    name: offer.name,
    version: offer.version,
    state: goneAtMs === undefined ? present : 'away',
    token: dispatcher.tokenOf(id),
    slots: offer.slots,
    device_classes: [
      ...new Set([...offer.gpus, offer].flatMap(({ deviceClasses }) => Object.values(deviceClasses))),
    ],
    labels: offer.labels,
    paused: condition.paused,
    gpus: offer.gpus.map((gpu) => gpuStatus(gpu, condition.gpus)),
    running: state.leasesByAgent.get(id).flatMap((lease) => runningShard(state, lease)),
  };
}
