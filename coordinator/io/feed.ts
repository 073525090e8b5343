// Walks one study's plan, a few groups at a time, and looks each shard up in the ledger.
import { configIdentity } from '#shared/config';
import { hashData, sha256 } from '#shared/node/hash';
import type { Shard } from '#shared/shard';
import type { Phase, Study, System } from '#shared/study';
import type { OfferedShard } from '../core/events.ts';
import { nextStage, type PlannedShard, type Stage } from '../study/plan.ts';
import type { Ledger } from './ledger.ts';

export class Feed {
  readonly #studyId: string;
  readonly #study: Study;
  readonly #ledger: Ledger;
  readonly #codeHashes: Map<System, string>;
  #stage: Stage | undefined;

  constructor(studyId: string, study: Study, ledger: Ledger) {
    this.#studyId = studyId;
    this.#study = study;
    this.#ledger = ledger;
    this.#codeHashes = new Map(study.systems.map((system) => [system, hashData(system.code)]));
    this.replan();
  }

  /** Undefined once the plan wants nothing more. */
  get phase(): Phase | undefined {
    return this.#stage?.phase;
  }

  /** Asks the plan again. Call it only when every group taken so far has been counted. */
  replan(): void {
    this.#stage = nextStage(this.#study, this.#ledger.countedRuns(this.#studyId));
  }

  /** Up to `most` further groups of the current stage. */
  take(most: number): OfferedShard[][] {
    const groups: OfferedShard[][] = [];
    while (groups.length < most) {
      const next = this.#stage?.groups.next();
      if (!next || next.done) break;
      groups.push(next.value.map((planned) => this.#offer(planned)));
    }
    return groups;
  }

  #offer({ system, config, seed, repeat }: PlannedShard): OfferedShard {
    const key = sha256(
      JSON.stringify([this.#codeHashes.get(system), system.name, configIdentity(config), seed]),
    );
    const needs = [...new Set([this.#study.metric, this.#study.selectOn])];
    const shard: Shard = {
      key,
      code: system.code,
      system: system.name,
      config,
      seed,
      needs,
      timeoutMs: this.#study.timeoutMs,
    };
    return { shard, repeat, results: this.#ledger.resultsFor(key, this.#studyId) };
  }
}
