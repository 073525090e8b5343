// Walks one study's plan, a few groups at a time, and looks each shard up in the ledger.
import { type Config, configIdentity } from '#shared/config';
import { hashData, sha256 } from '#shared/node/hash';
import type { Shard } from '#shared/shard';
import type { Phase, Study } from '#shared/study';
import type { OfferedShard } from '../core/events.ts';
import { nextStage, type PlannedShard, type Stage } from '../study/plan.ts';
import type { Ledger } from './ledger.ts';

/** A shard's key is a hash of its code, system, config and seed. The coordinator takes nobody's word for one. */
export function shardKeys(study: Study): (system: string, config: Config, seed: number) => string {
  const codeHashes = new Map(study.systems.map(({ name, code }) => [name, hashData(code)]));
  // A study that asks for GPUs must not be given a processor's results, and their number can change a result.
  const gpus = study.resources?.gpus === undefined ? [] : [study.resources.gpus];
  return (system, config, seed) =>
    sha256(JSON.stringify([codeHashes.get(system), system, configIdentity(config), seed, ...gpus]));
}

export class Feed {
  readonly #studyId: string;
  readonly #study: Study;
  readonly #ledger: Ledger;
  readonly #keyOf: ReturnType<typeof shardKeys>;
  #stage: Stage | undefined;

  constructor(studyId: string, study: Study, ledger: Ledger) {
    this.#studyId = studyId;
    this.#study = study;
    this.#ledger = ledger;
    this.#keyOf = shardKeys(study);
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

  #offer({ system, config, configIndex, seed, repeat }: PlannedShard): OfferedShard {
    const key = this.#keyOf(system.name, config, seed);
    const needs = [...new Set([this.#study.metric, this.#study.selectOn])];
    const shard: Shard = {
      key,
      code: system.code,
      system: system.name,
      config,
      configIndex,
      seed,
      needs,
      timeoutMs: this.#study.timeoutMs,
      resources: this.#study.resources,
    };
    return { shard, repeat, results: this.#ledger.resultsFor(key, this.#studyId) };
  }
}
