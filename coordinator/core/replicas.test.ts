import { expect, it } from 'vitest';
import { assignments, Bench, FAILURE } from '../../test/support/bench.ts';
import { CODE, makeStudy, system } from '../../test/support/studies.ts';

const OFFER = { queues: true, replicaClasses: ['cpu'], slots: 2 };

function start(study = makeStudy(), offer = OFFER) {
  const bench = new Bench();
  bench.join('a', offer);
  return { bench, held: assignments(bench.submit('s', study)) };
}

const seatOf = ({ seat, attemptId }) => seat.takenBy ?? attemptId;

const bySeat = (held) =>
  [...new Set(held.map(seatOf))].map((id) =>
    held.filter((each) => seatOf(each) === id).map(({ shard }) => shard),
  );

it('gives each slot the shards of one system, which all run at once', () => {
  const { bench, held } = start();
  expect(bySeat(held).map((shards) => shards.map((shard) => shard.system))).toEqual([
    Array(12).fill('baseline'),
    Array(12).fill('idea'),
  ]);
  expect(bench.status('s').shards.running).toBe(24);
  expect(bench.finishAll(held)).toHaveLength(40);
  expect(bench.status('s').state).toBe('finished');
});

it('fills every free slot before any is shared', () => {
  expect(bySeat(start(makeStudy(), { ...OFFER, slots: 24 }).held)).toHaveLength(24);
});

it('keeps apart configs that differ in more than lr', () => {
  const configs = [1, 2].flatMap((epochs) => [0.1, 0.2].map((lr) => ({ lr: `${lr}`, epochs: `${epochs}` })));
  const { held } = start(
    makeStudy({ systems: [{ ...system('baseline'), configs }, system('idea', [0.1])] }),
    { ...OFFER, slots: 1 },
  );
  expect(held.map(({ shard }) => shard.config.epochs)).toEqual(Array(8).fill('1'));
});

const withCode = (code) =>
  makeStudy({ systems: ['baseline', 'idea'].map((name) => ({ ...system(name), code })) });
const TRACK_OFFER = { ...OFFER, deviceClasses: { track: 'cpu' } };

it.each([
  ['on another backend', makeStudy(), { ...OFFER, replicaClasses: [] }, 2],
  ['with a timeout', makeStudy({ timeoutMs: 1000 }), OFFER, 2],
  ['with isolate', withCode({ ...CODE, isolate: true }), OFFER, 2],
  ['of a track that has not asked for it', withCode({ ...CODE, kind: 'track' }), TRACK_OFFER, 2],
  ['of a track that has', withCode({ ...CODE, kind: 'track', replicas: true }), TRACK_OFFER, 24],
])('runs shards %s', (_, study, offer, atOnce) => {
  expect(start(study, offer).held).toHaveLength(atOnce);
});

it('blames none of a batch whose process dies, and then runs them alone', () => {
  const { bench, held } = start();
  const again = assignments(held.flatMap((each) => bench.finish(each, { ...FAILURE, reason: 'crash' })));
  expect(again.map(({ seat }) => seat.lanes)).toEqual([undefined, undefined]);
  // Two more failures would end the study if the first had counted.
  let retried = again;
  for (const _ of [1, 2]) retried = assignments(bench.finish(retried[0], FAILURE));
  expect(retried[0].shard).toEqual(again[0].shard);
});
