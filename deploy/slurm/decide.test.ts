import { expect, it } from 'vitest';
import { decide, endingOf, NO_MEMORY } from './decide.ts';

const POLICY = { maxJobs: 4, shardsPerJob: 2 };

const study = (waiting, more = {}) => ({ id: 's', phase: 'pair', waiting, running: 0, ...more });
const pending = (id) => ({ id, state: 'pending', hasJoined: false });
const starting = (id) => ({ id, state: 'running', hasJoined: false });
const joined = (id, ...studies) => ({ id, state: 'running', hasJoined: true, studies });

/** The decision at the last of these looks. */
const after = (...looks) =>
  looks.reduce(
    ({ memory }, look) => decide(memory, { studies: [], jobs: [], endings: [], ...look }, POLICY),
    {
      memory: NO_MEMORY,
    },
  );

it.each([
  ['nothing waits', 0, [], 0, []],
  ['the waiting shards need fewer than the most', 3, [], 2, []],
  ['they need more', 100, [joined('1', 's')], 3, []],
  ['enough are on their way', 4, [starting('1'), pending('2')], 0, []],
  ['one has left the pool but not the queue', 2, [{ id: '1', state: 'running', hasJoined: true }], 1, []],
  ['too many are pending', 1, [pending('1'), pending('2'), pending('3')], 0, ['2', '3']],
  ['the work is all taken', 0, [joined('1', 's'), starting('2'), pending('3')], 0, ['3']],
  ['it has adopted more than the most', 100, ['1', '2', '3', '4', '5'].map(pending), 0, ['5']],
])('submits and cancels when %s', (_, waiting, jobs, submit, cancel) => {
  expect(after({ studies: [study(waiting)], jobs })).toMatchObject({ submit, cancel });
});

it('stops submitting for a study that an idle agent leaves waiting, until the study changes', () => {
  const idling = { studies: [study(8, { running: 1 })], jobs: [joined('1'), pending('2')] };
  expect(after(idling).cancel).toEqual([]);
  expect(after(idling, idling)).toMatchObject({ submit: 0, cancel: ['2'] });
  const then = (...studies) => after(idling, idling, { studies }).submit;
  expect(then(study(6, { running: 1 }))).toBe(0);
  expect(then(study(6, { running: 1 }), study(2, { id: 'other' }))).toBe(1);
  expect(then(study(6, { running: 1, phase: 'tune' }))).toBe(3);
  expect(then(study(6))).toBe(3);
});

it('does not blame a study that arrives as an idle job ends', () => {
  const ending = { id: '1', state: 'ending', hasJoined: true };
  const looks = [
    { jobs: [joined('1')] },
    { studies: [study(2)], jobs: [ending] },
    { studies: [study(2)], endings: ['idle'] },
  ];
  expect(after(...looks).submit).toBe(1);
});

it('tries one job at a time after a failure, and gives up at the third unless others work', () => {
  const failing = { studies: [study(100)], endings: ['absent'] };
  expect(after(failing)).toMatchObject({ submit: 1, givesUp: false });
  expect(after(failing, failing, failing)).toMatchObject({ submit: 0, givesUp: true });
  expect(after(failing, failing, { ...failing, jobs: [joined('1', 's')] })).toMatchObject({
    submit: 0,
    givesUp: false,
  });
  expect(after(failing, failing, { ...failing, endings: ['worked'] })).toMatchObject({
    submit: 4,
    givesUp: false,
  });
});

it('reads how a job ended from the events in its log, whatever their words', () => {
  const ending = (...events) =>
    endingOf(events.map((event) => JSON.stringify({ event, msg: 'reworded' })).join('\n'));
  expect(ending('unreachable', 'left')).toBe('absent');
  expect(ending('joined')).toBe('crashed');
  expect(ending('joined', 'left')).toBe('idle');
  expect(ending('shard_failed')).toBe('worked');
  expect(ending('joined', 'out_of_time', 'shard_returned', 'left')).toBe('overran');
});

it('reads it too from the log of a released agent, which has no events', () => {
  const ending = (...lines) =>
    endingOf(lines.map((line) => JSON.stringify(typeof line === 'string' ? { msg: line } : line)).join('\n'));
  const cut = (checkpoint) =>
    ending(
      'joined the pool',
      'out of time; giving the running shards back',
      { checkpoint, msg: 'shard given back' },
      'left the pool',
    );
  expect(ending('lending the CPU', 'left the pool')).toBe('absent');
  expect(ending('joined the pool')).toBe('crashed');
  expect(ending('joined the pool', 'left the pool')).toBe('idle');
  expect(ending('shard finished')).toBe('worked');
  expect([cut(true), cut(false)]).toEqual(['worked', 'overran']);
});
