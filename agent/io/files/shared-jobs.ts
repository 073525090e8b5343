interface Job<Made> {
  promise: Promise<Made>;
  abort: AbortController;
  waiters: number;
}

/** Work that several slots need at once. It runs once, and stops when none of them waits any more. */
export class SharedJobs<Made> {
  readonly #jobs = new Map<string, Job<Made>>();

  async join(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<Made>): Promise<Made> {
    signal.throwIfAborted();
    const job = this.#jobs.get(key) ?? this.#start(key, work);
    job.waiters++;
    let leave = (): void => {};
    try {
      return await new Promise((resolve, reject) => {
        leave = () => reject(signal.reason);
        signal.addEventListener('abort', leave);
        job.promise.then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', leave);
      if (--job.waiters === 0) {
        this.#jobs.delete(key);
        job.abort.abort();
        await job.promise.catch(() => {});
      }
    }
  }

  #start(key: string, work: (signal: AbortSignal) => Promise<Made>): Job<Made> {
    const abort = new AbortController();
    const job = { promise: work(abort.signal), abort, waiters: 0 };
    this.#jobs.set(key, job);
    return job;
  }
}
