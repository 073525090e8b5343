import type { Failure } from '#shared/model/shard';

/** The shard's code failed, as opposed to the agent. */
export class RunFailure extends Error {
  readonly reason: Failure['reason'];
  /** What the code itself threw, which `diverged_if` sees along with its output. */
  readonly thrown: string;

  constructor(reason: Failure['reason'], message: string, thrown = '') {
    super(message);
    this.thrown = thrown;
    this.reason = reason;
  }
}

/** Its process ended as one does that SIGTERM has stopped. */
export class Terminated extends RunFailure {}
