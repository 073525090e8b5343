import { describe, expect, it } from 'vitest';
import { limits, timing } from '#shared/model/limits';
import { assignments, Bench, brief, FAILURE, untuned } from '../../test/support/bench.ts';
import { makeStudy } from '../../test/support/studies.ts';
import { Ledger } from '../ledger/ledger.ts';

describe('a study', () => {
  it('fills each slot, and runs every shard once', () => {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    bench.join('b');
    const first = bench.submit('s', makeStudy());
    expect(brief(first)).toEqual(['a assign baseline 1000', 'b assign idea 1000', 'a assign baseline 1000']);
    expect(new Set(bench.finishAll(first).map(({ shard }) => shard.key)).size).toBe(40);
    expect(bench.status('s')).toMatchObject({
      state: 'finished',
      shards: { total: 40, done: 40, cached: 0, running: 0 },
    });
    expect(bench.report('s').worked).toBe(true);
  });

  it('runs 32 shards under reuse', () => {
    const bench = new Bench();
    bench.join('a');
    expect(
      bench.finishAll(bench.submit('s', makeStudy({ protocol: 'reuse', tuningSeeds: [0, 1, 2, 3] }))),
    ).toHaveLength(32);
    expect(bench.status('s').shards).toMatchObject({ total: 32, done: 32, cached: 0 });
  });

  it('is held only a window at a time', () => {
    const bench = new Bench();
    bench.submit('s', untuned(Array.from({ length: 5000 }, (_, seed) => seed)));
    expect(bench.dispatcher.state.studies.get('s').groups.size).toBe(limits.windowGroups);
  });

  it('says what it waits for', () => {
    const bench = new Bench();
    bench.submit('s', makeStudy());
    expect(bench.status('s').waiting_for).toBe('an agent to join');
    expect(bench.join('old', { digests: ['e'.repeat(64)] })).toEqual([]);
    expect(bench.status('s').waiting_for).toContain('the same build');
  });

  it('shares the pool with another', () => {
    const bench = new Bench();
    bench.submit('s', untuned([0, 1, 2]));
    bench.submit('t', untuned([10, 11, 12]));
    expect(bench.join('a', { slots: 4 }).map(({ shard }) => shard.seed)).toEqual([0, 10, 0, 10]);
  });
});

describe('the cache', () => {
  it('runs only the new shards of a larger study, and all of a fresh one', () => {
    const bench = new Bench();
    bench.join('a');
    bench.finishAll(bench.submit('s', untuned([0, 1])));
    expect(brief(bench.finishAll(bench.submit('t', untuned([0, 1, 2]))))).toEqual([
      'a assign baseline 2',
      'a assign idea 2',
    ]);
    expect(bench.report('t').runs.filter((run) => run.cached)).toHaveLength(4);
    expect(bench.finishAll(bench.submit('u', untuned([0, 1]), { fresh: true }))).toHaveLength(4);
  });

  it('prefers the results of the latest study that ran a shard', () => {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    bench.finishAll(bench.submit('s', untuned([0])));
    for (const assignment of bench.submit('t', untuned([0]), { fresh: true }))
      bench.finish(assignment, { metrics: { loss: 7 } });
    bench.submit('u', untuned([0]));
    expect(['s', 'u'].map((id) => bench.report(id).systems[0].mean)).toEqual([1, 7]);
  });

  it('does not run a shard twice for two studies at once', () => {
    const bench = new Bench();
    bench.submit('s', untuned([0, 1]));
    bench.submit('t', untuned([0, 1]));
    expect(bench.finishAll(bench.join('a', { slots: 8 }))).toHaveLength(4);
    expect(['s', 't'].map((id) => bench.status(id).state)).toEqual(['finished', 'finished']);
  });

  it('passes over a result that lacks the metric now wanted', () => {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    bench.finishAll(bench.submit('s', untuned([0])));
    expect(bench.submit('t', { ...untuned([0]), metric: 'accuracy' })).toHaveLength(2);
  });
});

const resultsIn = (ledger, { shard: { key } }) => ledger.results.known([key], 's').get(key) ?? [];

describe('a result', () => {
  it('is on disk before it is acknowledged', () => {
    const bench = new Bench();
    bench.join('a');
    const [assignment] = bench.submit('s', untuned([0]));
    const seenByOthers = [];
    bench.onSend = ({ type }) =>
      type === 'ack' && seenByOthers.push(...resultsIn(new Ledger(bench.path), assignment));
    bench.finish(assignment);
    expect(seenByOthers).toMatchObject([{ attemptId: assignment.attemptId }]);
  });

  it('is counted once, however often it is reported', () => {
    const bench = new Bench();
    bench.join('a');
    const [assignment] = bench.submit('s', untuned([0]));
    bench.finish(assignment);
    expect(brief(bench.finish(assignment, { metrics: { loss: 9 } }))).toEqual(['a ack']);
    expect(resultsIn(bench.ledger, assignment)).toMatchObject([{ metrics: { loss: 1 } }]);
  });

  it("is ignored from any agent but the attempt's own", () => {
    const bench = new Bench();
    bench.join('a');
    const [assignment] = bench.submit('s', untuned([0]));
    bench.finish({ ...assignment, to: 'stranger' });
    expect(bench.status('s').shards).toMatchObject({ done: 0, running: 1 });
  });

  it('is never retried for having diverged, and keeps its NaN through a restart', () => {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    const replies = bench
      .submit('s', untuned([0]))
      .flatMap((each) => bench.finish(each, { metrics: { loss: Number.NaN } }));
    expect(brief(replies)).toEqual(['a ack', 'a ack']);
    bench.restart();
    expect(bench.report('s').runs.map((run) => run.diverged)).toEqual([true, true]);
  });
});

describe('a failure', () => {
  it('is retried on another agent', () => {
    const bench = new Bench();
    bench.join('a');
    const [first] = bench.submit('s', untuned([0, 1]));
    const [other] = bench.join('b');
    expect(brief(bench.finish(first, FAILURE))).toEqual(['a ack', 'a assign baseline 1']);
    expect(brief(bench.finish(other))).toEqual(['b ack', 'b assign baseline 0']);
  });

  it.each([
    ['both its shards', () => true],
    ['only the idea', ({ system }) => system === 'idea'],
  ])('moves a pair off a device class that fails %s', (_, breaks) => {
    const bench = new Bench();
    bench.join('broken', { slots: 2, deviceClass: 'x' });
    const assigned = bench.submit('s', untuned([0]));
    bench.join('healthy', { deviceClass: 'y' });
    for (const each of assigned)
      assigned.push(
        ...assignments(bench.finish(each, each.to === 'broken' && breaks(each.shard) ? FAILURE : {})),
      );
    expect(bench.report('s').runs.map((run) => run.agent)).toEqual(['healthy', 'healthy']);
  });

  it('ends the study at the third, names the shard, and cancels the rest', () => {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    let replies = bench.submit('s', untuned([0, 1]));
    for (let failures = 0; failures < 3; failures++) replies = bench.finish(assignments(replies)[0], FAILURE);
    expect(brief(replies)).toEqual(['a cancel', 'a ack']);
    expect(bench.status('s')).toMatchObject({
      state: 'failed',
      failure: { system: 'baseline', config: { lr: 0.2 }, seed: 0, attempts: 3, message: 'boom' },
    });
  });

  it('is not counted for a shard that was given back', () => {
    const bench = new Bench();
    bench.join('a');
    let replies = bench.submit('s', untuned([0]));
    for (let times = 0; times < 5; times++)
      replies = bench.finish(assignments(replies)[0], { kind: 'returned' });
    bench.finishAll(replies);
    expect(bench.report('s').runs.map((run) => run.attempts)).toEqual([6, 1]);
  });
});

describe('a lease', () => {
  function busyAndIdle() {
    const bench = new Bench();
    bench.join('a', { slots: 2 });
    const [first, held] = bench.submit('s', untuned([0]));
    bench.finish(first);
    bench.join('b');
    return { bench, held };
  }

  it('lasts as long as heartbeats name it', () => {
    const { bench, held } = busyAndIdle();
    bench.pass(timing.leaseMs - 1);
    bench.say('a', { type: 'heartbeat', holding: [held.attemptId] });
    expect(bench.pass(timing.leaseMs - 1)).toEqual([]);
    expect(assignments(bench.pass(1))).toMatchObject([{ shard: held.shard }]);
  });

  it('moves soon after its agent disconnects, and a late result still wins if it is first', () => {
    const { bench, held } = busyAndIdle();
    bench.dispatcher.disconnect('a');
    expect(brief(bench.pass(timing.reconnectGraceMs))).toEqual(['b assign idea 0']);
    expect(brief(bench.finish(held))).toEqual(['b cancel', 'a ack']);
    expect(bench.report('s').runs.map((run) => run.agent)).toEqual(['a', 'a']);
  });

  it('is taken up again by an agent that was given up for lost', () => {
    const bench = new Bench();
    bench.join('a');
    const [held] = bench.submit('s', untuned([0]));
    bench.dispatcher.disconnect('a');
    bench.pass(10 * timing.leaseMs);
    expect(bench.join('a', { holding: [held.attemptId] })).toEqual([]);
    expect(bench.status('s').shards.running).toBe(1);
  });

  it('survives a restart of the coordinator, so that nothing runs twice', () => {
    const { bench, held } = busyAndIdle();
    bench.restart();
    expect(bench.join('b')).toEqual([]);
    expect(bench.join('a', { slots: 2, holding: [held.attemptId] })).toEqual([]);
    bench.finish(held);
    expect(bench.report('s').runs.map((run) => run.attempts)).toEqual([1, 1]);
  });

  it('ends at once when its agent comes back without it', () => {
    const { bench } = busyAndIdle();
    expect(brief(bench.join('a', { holding: ['unknown'] }))).toEqual(['a cancel', 'a assign idea 0']);
  });
});

describe('a pair', () => {
  it('stays on one device class', () => {
    const bench = new Bench();
    bench.join('a', { deviceClass: 'x' });
    bench.join('b', { deviceClass: 'y' });
    const first = bench.submit('s', untuned([0, 1]));
    expect(brief(first)).toEqual(['a assign baseline 0', 'b assign baseline 1']);
    bench.finishAll(first);
    expect(bench.report('s').runs.map((run) => run.device_class)).toEqual(['x', 'y', 'x', 'y']);
  });

  it('waits for its class after a restart, though another reconnects first', () => {
    const bench = new Bench();
    bench.join('a', { deviceClass: 'x' });
    const [first] = bench.submit('s', untuned([0]));
    bench.say('a', { type: 'draining' });
    bench.finish(first);
    bench.restart();
    expect(bench.join('b', { deviceClass: 'y' })).toEqual([]);
    expect(brief(bench.pass(timing.comebackMs))).toEqual(['b assign baseline 0']);
  });

  it('runs again whole when its class leaves', () => {
    const bench = new Bench();
    bench.join('a', { deviceClass: 'x' });
    bench.finish(bench.submit('s', untuned([0]))[0]);
    expect(bench.join('b', { deviceClass: 'y' })).toEqual([]);
    bench.dispatcher.disconnect('a');
    bench.finishAll(bench.pass(timing.reconnectGraceMs));
    expect(bench.report('s').runs.map((run) => run.device_class)).toEqual(['y', 'y']);
  });
});
