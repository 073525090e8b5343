import { expect, it } from 'vitest';
import { limits, timing } from '#shared/model/limits';
import { assignments, Bench, brief, FAILURE, untuned } from '../../test/support/bench.ts';
import { makeStudy, system } from '../../test/support/studies.ts';

const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

/** One agent, which has finished a shard of each system in `ms`. Gives what it holds then. */
function afterFirstPair(ms, { study = untuned(seeds(1000)), offer = { queues: true } } = {}) {
  const bench = new Bench();
  bench.join('a', offer);
  let held = assignments(bench.submit('s', study));
  for (const _ of ['baseline', 'idea']) {
    bench.nowMs += ms;
    held = [...held.slice(1), ...assignments(bench.finish(held[0]))];
  }
  return { bench, held };
}

const giveBack = (bench, queued) =>
  queued.flatMap(({ to, attemptId }) =>
    bench.say(to, { type: 'finished', attemptId, outcome: { kind: 'returned', unstarted: true } }),
  );

it.each([
  [0, limits.queued],
  [10, 25],
  [100, 2],
  [200, 1],
  [60_000, 1],
])('with shards of %i ms, a slot holds %i, and only one shows as running', (ms, count) => {
  const { bench, held } = afterFirstPair(ms);
  expect(held).toHaveLength(count);
  expect(bench.status('s').shards.running).toBe(1);
});

it('queues nothing on an agent that does not know how', () => {
  expect(afterFirstPair(10, { offer: {} }).held).toHaveLength(1);
});

it('never queues a slow system behind a quick one, or a quick one behind it', () => {
  const bench = new Bench();
  bench.join('a', { queues: true });
  let held = assignments(bench.submit('s', untuned(seeds(20))));
  while (held.length > 0) {
    expect(held).toHaveLength(1);
    bench.nowMs += held[0].shard.system === 'idea' ? 5000 : 1;
    held = assignments(bench.finish(held[0]));
  }
  expect(bench.status('s').state).toBe('finished');
});

it('takes a queue back from behind a shard that turns out long, and counts no attempt for it', () => {
  const { bench, held } = afterFirstPair(10, { study: untuned(seeds(6)) });
  const [long, ...queued] = held;
  expect(bench.join('b', { queues: true })).toEqual([]);
  expect(bench.pass(2 * timing.queueMs)).toEqual([]);
  expect(bench.pass(1)).toEqual([{ to: 'a', type: 'recall', seatId: long.attemptId }]);
  const moved = bench.finishAll(giveBack(bench, queued));
  expect(moved.map(({ to }) => to)).toEqual(queued.map(() => 'b'));
  bench.finish(long);
  expect(bench.report('s').runs.map(({ attempts }) => attempts)).toEqual(Array(12).fill(1));
});

it('takes it back when no shard is long, but each is longer than those before', () => {
  const { bench, held } = afterFirstPair(0);
  const heard = held.slice(0, 4).map((assignment) => {
    const said = brief(bench.pass(300));
    bench.finish(assignment);
    return said;
  });
  expect(heard).toEqual([[], [], [], ['a recall']]);
});

it('takes it back after a failure, and retries that shard next and alone', () => {
  const { bench, held } = afterFirstPair(10);
  const [failed, running, ...queued] = held;
  expect(assignments(bench.finish(failed, FAILURE))).toEqual([]);
  expect(brief(bench.pass(1))).toEqual(['a recall']);
  giveBack(bench, queued);
  expect(assignments(bench.finish(running, FAILURE)).map(({ shard }) => shard.key)).toEqual([
    failed.shard.key,
  ]);
});

it('takes it back when the study is paused', () => {
  const { bench, held } = afterFirstPair(10);
  bench.steer('s', 'pause');
  expect(brief(bench.pass(1))).toEqual(['a recall']);
  expect(assignments(giveBack(bench, held.slice(1)))).toEqual([]);
});

it('lets the queue run out for another study', () => {
  const { bench, held } = afterFirstPair(10);
  bench.submit('other', makeStudy({ systems: [system('one'), system('two')] }));
  const next = held.flatMap((assignment) => assignments(bench.finish(assignment)));
  expect(brief(next)).toEqual(['a assign one 1000']);
});

it('still knows a queue as one slot after a restart', () => {
  const { bench, held } = afterFirstPair(10);
  bench.restart();
  const holding = held.map(({ attemptId }) => attemptId);
  expect(bench.join('a', { queues: true, slots: 2, holding })).toHaveLength(1);
  expect(bench.status('s').shards.running).toBe(2);
});
