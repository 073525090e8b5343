// Why an agent has a free slot.
import { whyBusy } from '#shared/model/devices';
import { count } from '#shared/util/text';
import { openVenues } from '../core/fit.ts';
import type { Agent, State } from '../core/state.ts';

function whyNoWork(state: State, agent: Agent): string {
  const studies = [...state.studies.values()];
  const active = studies.filter(({ paused }) => !paused);
  if (active.length === 0) return studies.length === 0 ? 'No study is waiting.' : 'Every study is paused.';
  const lacks = active.map(({ inspection }) => inspection.lacking.get(agent.id)).find(Boolean);
  const suits = active.some(({ groups: [first] }) => first && openVenues(agent, first).length > 0);
  if (!suits) return `No waiting study can run here${lacks ? `: ${lacks}` : ''}.`;
  const used = state.seatsByAgent.get(agent.id).flatMap(({ first }) => first.seat.gpus);
  const areTaken = used.length > 0 && agent.offer.gpus.every(({ id }) => used.includes(id));
  return areTaken ? 'Its GPUs are taken.' : 'The shards that it could run are all under way.';
}

export function whyIdle(state: State, agent: Agent): string | null {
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
