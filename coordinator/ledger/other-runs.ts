// What the other `run`s of a home are doing, so that two of them never train one shard.
import { timing } from '#shared/model/limits';
import type { LocalStore } from './local-store.ts';

export interface OtherRunsNews {
  /** The keys of the shards that they have under way. */
  running: Set<string>;
  /** The keys of those that they have finished since the last look. */
  finished: string[];
}

export class OtherRuns {
  readonly #store: LocalStore;
  #dataVersion: number | undefined;
  #position: number;
  /** By study, when its run was last seen to be alive. */
  readonly #aliveAtMs = new Map<string, number>();
  #isWaiting = false;

  constructor(store: LocalStore) {
    this.#store = store;
    this.#position = this.#lastPosition();
  }

  #lastPosition = (): number =>
    this.#store.ledger.database.first<{ last: number | null }>('SELECT max(position) AS last FROM results')
      ?.last ?? 0;

  #isAlive(studyId: string): boolean {
    if (performance.now() - (this.#aliveAtMs.get(studyId) ?? -Infinity) < timing.tickMs) return true;
    if (!this.#store.runnerOf(studyId)) return false;
    this.#aliveAtMs.set(studyId, performance.now());
    return true;
  }

  /** Undefined if nothing has changed. It locks the ledger until the next commit, so that the answer holds until then. */
  look(): OtherRunsNews | undefined {
    const { ledger, owns } = this.#store;
    const { database } = ledger;
    database.begin();
    const version = database.first<{ data_version: number }>('PRAGMA data_version')?.data_version;
    // A run that is killed writes nothing.
    if (version === this.#dataVersion && !this.#isWaiting) return undefined;
    this.#dataVersion = version;
    const theirs = (from: string, ...parameters: number[]): [string, string][] =>
      database
        .rows<[string, string]>('key, study_id', from, ...parameters)
        .filter(([, studyId]) => !owns(studyId));
    const open = theirs('attempts INDEXED BY attempts_open WHERE ending IS NULL');
    const alive = [...new Set(open.map(([, studyId]) => studyId))].filter((studyId) =>
      this.#isAlive(studyId),
    );
    const finished = theirs(
      'results r JOIN attempts a ON a.id = r.attempt_id WHERE r.position > ?',
      this.#position,
    );
    this.#position = this.#lastPosition();
    this.#isWaiting = alive.length > 0;
    return {
      running: new Set(open.filter(([, studyId]) => alive.includes(studyId)).map(([key]) => key)),
      finished: finished.map(([key]) => key),
    };
  }
}
