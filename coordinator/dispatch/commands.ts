// All that routes may change. Each command is on disk when it returns, or else it throws.
import { randomId } from '#shared/model/ids';
import type { Study } from '#shared/model/study';
import { hasEnded, type Steering } from '#shared/wire/api';
import type { StudyView } from '#shared/wire/views';
import type { Terms } from '../core/state.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Activity } from './activity.ts';
import type { Supervisor } from './supervisor.ts';

export class Commands {
  readonly #supervisor: Supervisor;
  readonly #ledger: Ledger;
  readonly #activity: Activity;

  constructor(supervisor: Supervisor, ledger: Ledger, activity: Activity) {
    this.#supervisor = supervisor;
    this.#ledger = ledger;
    this.#activity = activity;
  }

  /** Throws while the ledger takes no writes. */
  checkAvailable = (): void => this.#supervisor.checkAvailable();

  /** For a change to the tokens, which share the ledger's file and its commits. */
  commit<Made>(change: () => Made): Made {
    const made = this.#supervisor.commit(change);
    this.#activity.version++;
    return made;
  }

  /** Returns the new study's id. */
  submit(study: Study, terms: Terms): string {
    const id = randomId();
    this.commit(() => this.#supervisor.dispatcher.submit(id, study, terms));
    return id;
  }

  steer(studyId: string, steering: Steering): void {
    this.commit(() => this.#supervisor.dispatcher.steer(studyId, steering));
  }

  drain(agentId: string): void {
    this.commit(() => this.#supervisor.dispatcher.dispatch({ type: 'drainAsked', agentId }));
  }

  /** Cancels the token's studies in one commit with `revoke`, since they would go on running its code. Returns their ids. */
  removeMember(tokenId: string, strike: boolean, revoke: () => void): string[] {
    const theirs = this.#ledger
      .studyRecords()
      .filter(({ member, state }) => member === tokenId && !hasEnded(state));
    this.commit(() => {
      const { dispatcher } = this.#supervisor;
      revoke();
      for (const { id } of theirs) dispatcher.steer(id, 'cancel');
      if (strike) dispatcher.dropStruckResults();
    });
    return theirs.map(({ id }) => id);
  }

  /** It is only a cache, so a write that is dropped is no error. */
  keepFinalView(studyId: string, view: StudyView): void {
    this.#supervisor.attempt(() => this.#ledger.keepFinalView(studyId, view));
    this.#activity.version++;
  }
}
