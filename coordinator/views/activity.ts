// What the consoles need beyond the ledger and the scheduler's state. It is told of each effect once that is on disk.
import type { AttemptEnd, StudyStatus } from '#shared/api';
import { limits, timing } from '#shared/limits';
import type { Effect } from '../core/events.ts';
import { type Attempt, type State, taskServedBy } from '../core/state.ts';
import type { Ledger } from '../io/ledger.ts';
import { Pace } from './pace.ts';
import { Timeline } from './timeline.ts';
import { placeOf, WatchedStudy } from './watched-study.ts';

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
  /** By finished study, its verdicts in words. Empty while they are being worked out. */
  readonly verdicts = new Map<string, string[]>();
  readonly #ledger: Ledger;
  readonly #watched = new Map<string, WatchedStudy>();
  readonly #paces = new Map<string, Pace>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  observe(effect: Effect, state: State): void {
    if (effect.type === 'startAttempt') {
      this.#start(effect.attempt, state);
    } else if (effect.type === 'endAttempt') {
      this.timeline.end(effect.attemptId, effect.end, Date.now());
      this.endings[effect.end]++;
    } else if (effect.type === 'countResult') {
      this.#watched.get(effect.studyId)?.noteCounted(effect.phase, effect.shard, effect.attemptId);
    }
    this.version++;
  }

  #start(attempt: Attempt, state: State): void {
    const { id, agentId } = attempt;
    const task = taskServedBy(state, attempt);
    const name = state.agents.get(agentId)?.offer.name;
    if (task && name && !this.timeline.has(id))
      this.timeline.start(id, agentId, name, {
        ...placeOf(task.shard),
        study: task.group.study.id,
        from_ms: Date.now(),
      });
  }

  /** `statuses` are of the studies under way. */
  tick(state: State, statuses: readonly StudyStatus[]): void {
    const nowMs = performance.now();
    // Those that a restart has adopted.
    for (const { attempt } of state.leases.values())
      if (!this.timeline.has(attempt.id)) this.#start(attempt, state);
    this.timeline.forgetOld(Date.now());
    for (const id of this.#paces.keys()) if (!state.studies.has(id)) this.#paces.delete(id);
    for (const { id, shards } of statuses) {
      // Reading a large study's scores all at once would keep its first viewer waiting.
      if (shards.total > limits.smallStudyShards) this.watch(id).catchUp();
      const pace = this.#paces.get(id) ?? new Pace();
      this.#paces.set(id, pace);
      pace.sample(shards, shards.running === 0, nowMs);
    }
    for (const [id, { lookedAtMs, waiters }] of this.#watched)
      if (waiters === 0 && nowMs - lookedAtMs > timing.unwatchedMs) this.#watched.delete(id);
  }

  secondsLeft({ id, state, shards }: StudyStatus): number | null {
    if (state !== 'running' || shards.running === 0) return null;
    return this.#paces.get(id)?.secondsLeft(shards, performance.now()) ?? null;
  }

  watch(studyId: string): WatchedStudy {
    const watched = this.#watched.get(studyId) ?? new WatchedStudy(this.#ledger, studyId);
    this.#watched.set(studyId, watched);
    watched.lookedAtMs = performance.now();
    watched.loaded.catch(() => this.#watched.delete(studyId));
    return watched;
  }

  /** Call it when what a study counts may have been taken back. */
  unwatch(studyId?: string): void {
    for (const kept of [this.#watched, this.verdicts]) {
      if (studyId === undefined) kept.clear();
      else kept.delete(studyId);
    }
    this.version++;
  }
}
