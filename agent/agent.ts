// Starts an agent: joins its core to the link, the slots and the outbox.

import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { configValues, describeConfig } from '#shared/config';
import { OperationError } from '#shared/errors';
import type { Invite } from '#shared/invite';
import { timing } from '#shared/limits';
import type { Logger } from '#shared/node/log';
import type { AgentMessage } from '#shared/protocol';
import type { Shard } from '#shared/shard';
import { type AgentEffect, type AgentEvent, handleAgentEvent, initialAgentState } from './core/agent-core.ts';
import { ArchiveCache } from './io/archive-cache.ts';
import { Courier } from './io/courier.ts';
import { describeOffer } from './io/device.ts';
import type { Machine } from './io/environment.ts';
import { Link, SupersededError } from './io/link.ts';
import { claimFolder, Outbox } from './io/outbox.ts';
import { Slots } from './io/slots.ts';

export interface AgentOptions {
  invite: Invite;
  /** Holds the state of this machine's agents. */
  folder: string;
  /** Holds the snapshots and data that they share. */
  cacheFolder: string;
  slots: number;
  machine: Machine;
  /** Default: the host name, numbered if the machine has several agents. */
  name?: string;
  log: Logger;
}

export interface Agent {
  /** Resolves once the agent has left and its processes are gone. Rejects if the coordinator refuses it. */
  stopped: Promise<void>;
  /** Finishes the running shards, then leaves. */
  drain(): void;
  /** Gives the running shards back, and leaves. */
  stop(): void;
}

export function startAgent({ invite, log, ...options }: AgentOptions): Agent {
  const { folder, number, lock } = claimFolder(options.folder);
  const name = options.name ?? (number === 1 ? hostname() : `${hostname()}-${number}`);
  const outbox = new Outbox(folder, log);
  const { machine } = options;
  const state = initialAgentState(outbox.secret, describeOffer(name, options.slots, machine), outbox.saved());
  const courier = new Courier(join(folder, 'outgoing'), invite, log, new Set(state.outbox.keys()));
  const cache = new ArchiveCache(options.cacheFolder, invite);
  const slots = new Slots({ count: options.slots, folder, machine, cache, courier });
  const link = new Link(invite, log, dispatch);
  let hasLeft = false;

  function dispatch(event: AgentEvent): void {
    if (!hasLeft) for (const effect of handleAgentEvent(state, event)) carryOut(effect);
  }

  async function run(attemptId: string, shard: Shard): Promise<void> {
    const outcome = await slots.run(attemptId, shard, (progress) =>
      dispatch({ type: 'runProgressed', attemptId, progress }),
    );
    // A scheduler that pre-empts a job signals all its processes, and a shard may exit before this one has heard.
    if (outcome.kind === 'failure' || shard.code.kind === 'command')
      await sleep(timing.signalLagMs[outcome.kind === 'failure' ? 'failure' : 'result']);
    if (state.running.get(attemptId)?.stopping === false) {
      const fields = {
        system: shard.system,
        config: describeConfig(configValues(shard.config)),
        seed: shard.seed,
      };
      if (outcome.kind === 'failure') log.warn({ ...fields, reason: outcome.message }, 'shard failed');
      else log.info(fields, 'shard finished');
    }
    dispatch({ type: 'runEnded', attemptId, outcome });
  }

  function send(message: AgentMessage): void {
    if (message.type === 'finished')
      courier.deliver(message.attemptId, message.outcome, () => link.send(message));
    else link.send(message);
  }

  function drop(attemptId: string): void {
    outbox.drop(attemptId);
    courier.forget(attemptId);
  }

  function carryOut(effect: AgentEffect): void {
    if (effect.type === 'send') send(effect.message);
    else if (effect.type === 'startRun') void run(effect.attemptId, effect.shard);
    else if (effect.type === 'stopRun') slots.stop(effect.attemptId);
    else if (effect.type === 'saveOutcome') outbox.save(effect.attemptId, effect.outcome);
    else if (effect.type === 'dropOutcome') drop(effect.attemptId);
    else link.close();
  }

  function explain(error: unknown): never {
    if (!(error instanceof SupersededError)) throw error;
    throw new OperationError(
      `Another agent has joined with this one's identity, so its home was probably copied. Delete ${folder} and start this one again.`,
    );
  }

  return {
    stopped: link
      .keepConnected()
      .catch(explain)
      .finally(async () => {
        hasLeft = true;
        courier.close();
        await slots.close();
        outbox.close();
        lock.release();
      }),
    drain: () => dispatch({ type: 'drain' }),
    stop() {
      dispatch({ type: 'stop' });
      // A coordinator that has gone silent must not hold the exit up.
      setTimeout(() => link.close(), timing.farewellMs).unref();
    },
  };
}
