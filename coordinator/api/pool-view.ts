// The pool, as the consoles show it.

import { whyBusy } from '#shared/model/devices';
import { limits } from '#shared/model/limits';
import { VERSION } from '#shared/node/installation';
import { count } from '#shared/util/text';
import { hasEnded, type StudyStatus } from '#shared/wire/api';
import { formatAddress, isLoopback } from '#shared/wire/invite';
import type { PoolView } from '#shared/wire/views';
import { openVenues } from '../core/fit.ts';
import { type Agent, running, type State, slotCount } from '../core/state.ts';
import { agentStatus, currentStatus } from '../dispatch/status.ts';
import type { StudyRecord } from '../ledger/ledger.ts';
import type { Pool } from './route.ts';
import { studyView } from './study-view.ts';

function whyNoWork(state: State, agent: Agent): string {
  const studies = [...state.studies.values()];
  const active = studies.filter(({ paused }) => !paused);
  if (active.length === 0) return studies.length === 0 ? 'No study is waiting.' : 'Every study is paused.';
  const suits = active.some(({ groups: [first] }) => first && openVenues(agent, first).length > 0);
  if (!suits) return 'No waiting study can run here.';
  const used = state.seatsByAgent.get(agent.id).flatMap(({ first }) => first.seat.gpus);
  const areTaken = used.length > 0 && agent.offer.gpus.every(({ id }) => used.includes(id));
  return areTaken ? 'Its GPUs are taken.' : 'The shards that it could run are all under way.';
}

function whyIdle(state: State, agent: Agent): string | null {
  const { id, offer, condition } = agent;
  if (agent.goneAtMs !== undefined) return 'Its connection has closed.';
  if (agent.draining) return 'It is finishing its shards, and then leaves.';
  if (state.quarantined.has(id))
    return 'It failed shards that others finished. It is tried again within 10 minutes, or when restarted.';
  if (condition.paused) return `It takes no work: ${condition.paused}.`;
  const signs = offer.gpus.flatMap((gpu) => whyBusy(condition, gpu.id) ?? []);
  if (signs.length > 0) return `It is leaving ${count(signs.length, 'GPU')} to someone else: ${signs[0]}.`;
  return state.seatsByAgent.count(id) >= offer.slots ? null : whyNoWork(state, agent);
}

function stepsToJoin({ contact, local }: Pool): PoolView['add_machine'] {
  if (local) return [];
  const steps = [
    { where: "On the coordinator's machine", command: 'pairgrid invite --name NAME' },
    { where: 'On the new machine, with the URL that this prints', command: 'pairgrid agent URL' },
  ];
  if (!isLoopback(contact.host)) return steps;
  return [
    { where: "On the coordinator's machine", command: 'pairgrid agent' },
    {
      where: 'For other machines, restart the coordinator with this, and any other flags that it has',
      command: `pairgrid coordinator --listen 0.0.0.0:${contact.port}`,
    },
  ];
}

export function queueOf(state: State, studies: readonly StudyStatus[]): PoolView['queue'] {
  const waiting = studies.reduce(
    (sum, { state: standing, shards }) =>
      sum + (hasEnded(standing) ? 0 : Math.max(0, shards.total - shards.done - shards.running)),
    0,
  );
  return {
    waiting,
    running: running(state.leases.values()).length,
    slots: slotCount(state),
  };
}

/** One for each look at the pool, since a report takes work. */
async function learnNextVerdict(pool: Pool, records: readonly StudyRecord[]): Promise<void> {
  const { activity, log } = pool;
  const record = records.find(({ id, state }) => state === 'finished' && !activity.verdicts.has(id));
  if (!record) return;
  const sentences: string[] = [];
  activity.verdicts.set(record.id, sentences);
  try {
    const { figures } = await studyView(pool, record);
    sentences.push(...figures.verdicts.map(({ headline }) => headline));
    activity.version++;
  } catch (error) {
    // Or each look would try again.
    activity.verdicts.set(record.id, []);
    log.debug({ err: error, study: record.id }, "cannot work out a study's verdict");
  }
}

export function poolView(pool: Pool): PoolView {
  const { dispatcher, pause } = pool.supervisor;
  const { state } = dispatcher;
  const { timeline } = pool.activity;
  const { records, older } = pool.ledger.latestStudies(limits.view.endedStudies);
  const studies = records.map((record) => ({
    ...currentStatus(pool, record),
    verdicts: pool.activity.verdicts.get(record.id) ?? [],
  }));
  void learnNextVerdict(pool, records);
  const nowMs = Date.now();
  return {
    version: VERSION,
    address: formatAddress(pool.contact),
    paused: pause,
    local: pool.local,
    add_machine: stepsToJoin(pool),
    agents: [...state.agents.values()].map((agent) => ({
      ...agentStatus(dispatcher, agent),
      idle_because: whyIdle(state, agent),
    })),
    studies,
    older_studies: older,
    queue: queueOf(state, studies),
    now_ms: nowMs,
    throughput: timeline.throughput(nowMs),
    timeline: timeline.lanes(nowMs, state.agents),
  };
}
