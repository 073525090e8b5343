// Makes an agent leave once it is idle, and ahead of its deadline.

import { timing } from '#shared/model/limits';
import type { Logger } from '#shared/node/log';
import { logEvent } from '#shared/node/log';
import type { Agent } from './agent.ts';
import { type Lifetime, windDown } from './core/lifetime.ts';

export type { Lifetime };

export function limitLifetime(agent: Agent, lifetime: Lifetime, log: Logger): void {
  const { idleExitMs, deadlineMs } = lifetime;
  if (idleExitMs === undefined && deadlineMs === undefined) return;
  if (deadlineMs !== undefined) log.info({ deadline: new Date(deadlineMs).toISOString() }, 'has a deadline');
  const { drainAtMs, stopAtMs } = windDown(lifetime, Date.now());
  let draining = false;
  const drain = (why: string): void => {
    draining = true;
    log.info(why);
    agent.drain();
  };
  // Polled, because a deadline is by the wall clock, which a timer does not follow through a suspension.
  const timer = setInterval(() => {
    if (Date.now() >= stopAtMs) {
      clearInterval(timer);
      log.info(logEvent('out_of_time'), 'out of time; giving the running shards back');
      agent.stop();
    } else if (draining) return;
    else if (Date.now() >= drainAtMs) drain('the deadline is near; taking no more shards');
    else if (agent.idleMs() >= (idleExitMs ?? Infinity)) drain('idle for as long as --idle-exit allows');
  }, timing.tickMs);
  const end = (): void => clearInterval(timer);
  agent.stopped.then(end, end);
}
