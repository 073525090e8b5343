// What the consoles need beyond the ledger and the scheduler's state. It is told of each effect once that is on disk.

import type { Shard } from '#shared/model/shard';
import { placeOf } from '#shared/plan/board';
import type { AttemptEnd, StudyStatus } from '#shared/wire/api';
import type { Effect } from '../core/events.ts';
import { type Attempt, itemServedBy, running, type State } from '../core/state.ts';
import { Pace } from './pace.ts';
import { Timeline } from './timeline.ts';

export class Activity {
  /** Grows with every change that a viewer should see at once. */
  version = 0;
  readonly timeline = new Timeline();
  /** Since this start. */
  readonly endings: Record<AttemptEnd, number> = {
    result: 0,
    failure: 0,
    returned: 0,
    lost: 0,
    cancelled: 0,
  };
  readonly #paces = new Map<string, Pace>();

  observe(effect: Effect, state: State): void {
    if (effect.type === 'noteTurn') {
      this.#start(state, effect.attempt, effect.studyId, effect.shard);
    } else if (effect.type === 'endAttempt') {
      this.timeline.end(effect.attemptId, effect.end, Date.now());
      this.endings[effect.end]++;
    } else if (effect.type === 'forgetAttempt') {
      this.timeline.end(effect.attemptId, 'returned', Date.now());
    }
    this.version++;
  }

  #start(state: State, { id, agentId }: Attempt, study: string, shard: Shard): void {
    const name = state.agents.get(agentId)?.offer.name;
    if (name && !this.timeline.has(id))
      this.timeline.start(id, agentId, name, placeOf(shard), study, Date.now());
  }

  /** `statuses` are of the studies under way. */
  tick(state: State, statuses: readonly StudyStatus[]): void {
    const nowMs = performance.now();
    // Those that a restart has adopted.
    for (const { attempt } of running(state.leases.values())) {
      const item = itemServedBy(state, attempt);
      if (item) this.#start(state, attempt, item.group.study.id, item.shard);
    }
    this.timeline.forgetOld(Date.now());
    for (const id of this.#paces.keys()) if (!state.studies.has(id)) this.#paces.delete(id);
    for (const { id, shards } of statuses) {
      const pace = this.#paces.get(id) ?? new Pace();
      this.#paces.set(id, pace);
      pace.sample(shards, shards.running === 0, nowMs);
    }
  }

  secondsLeft({ id, state, shards }: StudyStatus): number | null {
    if (state !== 'running' || shards.running === 0) return null;
    return this.#paces.get(id)?.secondsLeft(shards, performance.now()) ?? null;
  }
}
