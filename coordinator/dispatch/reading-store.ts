// Keeps track of how each result has been read, and stores what a second reading finds.
import { hasMetrics } from '#shared/model/metrics';
import type { Result } from '#shared/model/shard';
import { readingOfStudy } from '#shared/model/study';
import { readingIdOf, rulesIdOf } from '#shared/node/reading-ids';
import type { Effect, EventOf } from '../core/events.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Rereading } from './rereader.ts';

const MOST_REMEMBERED = 1000;

export class ReadingStore {
  readonly #ledger: Ledger;
  /** By study and version of the reader. */
  readonly #ids = new Map<string, string>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Of a result as its agent has read it for that study. */
  idOf(studyId: string, { reader }: Result): string {
    const name = `${studyId} ${reader}`;
    const known = this.#ids.get(name);
    if (known) return known;
    const study = this.#ledger.study(studyId);
    const id = reader === undefined ? rulesIdOf(readingOfStudy(study)) : readingIdOf(study, reader);
    if (this.#ids.size >= MOST_REMEMBERED) this.#ids.clear();
    this.#ids.set(name, id);
    return id;
  }

  /** Returns what the scheduler should be told. */
  store(
    { studyId, shard, result }: Extract<Effect, { type: 'readAgain' }>,
    reading: string,
    read: Rereading,
  ): EventOf<'resultRead'> {
    const { results } = this.#ledger;
    const event = { type: 'resultRead', studyId, key: shard.key, attemptId: result.attemptId } as const;
    if (read === undefined) return event;
    if (read === 'as it is') return { ...event, result: { ...result, reading } };
    if (hasMetrics(read.metrics, shard.needs))
      return { ...event, result: results.addReading(result, reading, read) };
    if (read.problem === undefined) return event;
    const { hasFailed, agentName } = results.source(result.attemptId);
    // No rules have read this run yet, so the fault may be the run's. Asking once more then trains it again.
    if (hasFailed) results.addReading(result, reading, read);
    return { ...event, problem: { message: read.problem, agentName } };
  }
}
