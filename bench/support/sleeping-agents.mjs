// Agents with the real core, link and protocol, that sleep in place of training.
import pino from 'pino';
import { handleAgentEvent, initialAgentState } from '#agent/core/agent-core';
import { Link } from '#agent/io/link';
import { configValues } from '#shared/model/config';

const DIGEST = 'd'.repeat(64);
const log = pino({ level: 'silent' });

export function sleepingStudy(configCount) {
  const code = {
    kind: 'builtin',
    track: 'sleep',
    digest: DIGEST,
    reading: { extract: {}, reduce: {} },
    isolate: false,
  };
  const configs = Array.from({ length: configCount }, (_, index) => ({
    lr: (10 ** (-4 + (3 * index) / configCount)).toPrecision(6),
  }));
  return {
    version: 1,
    name: 'large',
    metric: 'loss',
    goal: 'minimize',
    selectOn: 'loss',
    selectGoal: 'minimize',
    systems: ['baseline', 'idea'].map((name) => ({ name, code, configs })),
    seeds: [0, 1, 2, 3, 4, 5, 6, 7],
    tuningSeeds: [1000, 1001, 1002, 1003],
    protocol: 'fresh',
    signature: [],
    about: { track: 'sleep', pairgrid: 'bench', howToRun: 'npm run bench', files: [] },
  };
}

function resultOf({ system, config, seed }, seconds) {
  const loss =
    Math.abs(Math.log10(configValues(config).lr) + 2.5) + (seed % 7) / 50 + (system === 'idea' ? 1 : 1.1);
  const curves = { loss: [0, 1, 2, 3].map((step) => [step, loss * (4 - step)]) };
  return { kind: 'result', metrics: { loss }, seconds, curves, runtime: {} };
}

/** `pace.nextMs()` is how long a shard takes. `pace.onResult` is told when each began, as it ends. */
export function sleepingAgent(invite, name, pace) {
  const offer = {
    name,
    version: 'bench',
    instance: name,
    slots: 1,
    deviceClasses: { builtin: 'sleep' },
    digests: [DIGEST],
    queues: true,
  };
  const state = initialAgentState(name.padEnd(16, '.'), offer, new Map());
  const link = new Link(invite, log, dispatch);

  function run({ attemptId, shard }) {
    const [ms, startedAtMs] = [pace.nextMs(), performance.now()];
    const finish = () => {
      pace.onResult(startedAtMs);
      dispatch({ type: 'runEnded', attemptId, outcome: resultOf(shard, ms / 1000) });
    };
    setTimeout(finish, ms).unref();
  }

  function dispatch(event) {
    for (const effect of handleAgentEvent(state, event)) {
      if (effect.type === 'send') link.send(effect.message, effect.canWait);
      else if (effect.type === 'startRun') run(effect.assignment);
    }
  }

  void link.keepConnected();
  return link;
}
