import { describe, expect, it } from 'vitest';
import { NOT_REACHED } from '#shared/model/reading';
import { point, printed, readRun, repeated } from '../../../test/support/read-run.ts';

const read = (events, x, options = {}) => readRun(events, { needs: ['x'], derive: { x }, ...options });

function derived(...args) {
  const { metrics, problem } = read(...args);
  return problem ?? metrics.x;
}

const first = (target, more) => ({
  kind: 'first',
  of: 'loss',
  side: 'below',
  target,
  unit: 'steps',
  ...more,
});
const at = (step, unit = 'steps') => ({ kind: 'at', of: 'loss', at: step, unit });
const atBest = { kind: 'atBest', of: 'test_acc', by: 'val_acc', goal: 'maximize' };

const LOSSES = [5, 3, 4, 2].map((loss, index) => `step ${10 * (index + 1)} val loss: ${loss}`);

it.each([
  [first(3), 20],
  [first(2.5), 40],
  [first(1), NOT_REACHED],
  [first(5, { side: 'above' }), 10],
  [first(3, { unit: 'seconds' }), 2],
  [at(30), 4],
  [at(39), 4],
  [at(49), 2],
  [at(99), NOT_REACHED],
  [at(9), NOT_REACHED],
  [at(2.5, 'seconds'), 3],
])('works out %j, whatever reduce says', (derivation, value) => {
  expect(derived(LOSSES, derivation, { reduce: { loss: 'max' } })).toBe(value);
});

it('uses every one of very many values', () => {
  const events = repeated(50_000, (step) => point({ loss: step === 31_337 ? 0.5 : 2 }, step));
  expect(derived(events, first(1))).toBe(31_337);
});

it('lets a float32 touch its target', () => {
  expect(derived([point({ loss: Math.fround(0.1) }, 7)], first(0.1))).toBe(7);
});

it('counts values that have no steps, and says so', () => {
  const { metrics, readFrom } = read(['loss=3', 'loss=1'], first(1));
  expect([metrics.x, readFrom.x]).toEqual([2, 'value 2 of "loss", which has no steps: loss=1']);
  expect(derived(['loss=3', 'loss=2', 'loss=1'], at(2))).toBe(2);
});

describe('a claim in steps', () => {
  const doubtsOf = (...args) => read(...args).notes.doubts;

  it.each([
    (step, loss) => `[${step}]\ttrain-logloss:0.1\teval-logloss:${loss}`,
    (step, loss) => `[${step}]\tvalid_0's logloss: ${loss}`,
    (step, loss) => `${step}:\tlearn: 0.1\tlogloss: ${loss}`,
    (step, loss) => `step ${step / 1000}k logloss=${loss}`,
    (step, loss) => `steps=${step} logloss=${loss}`,
    (step, loss) => `updates ${step} logloss=${loss}`,
    (step, loss) => `epoch 001 | logloss ${loss} | num_updates ${step}`,
    (step, loss) => `it ${step}: logloss=${loss}`,
    (step, loss) => `timesteps: ${step}, logloss: ${loss}`,
    (step, loss) => `Episode ${step} steps=${7000 - step} logloss=${loss}`,
    (step, loss) => [`Round ${step}/2000`, `logloss=${loss}`],
  ])('goes by the counter of %s', (linesOf) => {
    const lines = [
      'Namespace(steps=9000, lr=0.1)',
      'max steps: 9000',
      ...repeated(4, (n) => linesOf(500 * n, `${5 - n}.5`)),
    ];
    const of = lines.at(-1).includes('eval-') ? 'eval-logloss' : 'logloss';
    expect([4.5, 2.5].map((target) => derived(lines, first(target, { of })))).toEqual([500, 1500]);
    expect(derived(lines, { ...at(1200), of })).toBe(3.5);
    expect(doubtsOf(lines, first(2.5, { of }))).toBeUndefined();
  });

  it.each([
    ['has no steps', ['steps=1000', 'loss=3', 'loss=2', 'loss=1']],
    ['has no steps', [3, 2, 1].map((loss) => point({ loss }, undefined, 'log.csv'))],
    ['only some', ['loss=3', 'loss=2', 'steps=1000 loss=1.5']],
    ['all its values at step 1', ['Epoch 1', 'loss=3', 'loss=2', 'loss=1']],
    ['go back', [20, 30, 25, 40, 12].map((length) => `steps=${length} loss=1.5`)],
  ])('is doubted where its source %s', (cause, events) => {
    const options = typeof events[0] === 'string' ? {} : { metricsFrom: ['log.csv'] };
    for (const claim of [first(2), first(0), at(2)])
      expect(doubtsOf(events, claim, options)).toMatchObject([
        { kind: 'no_steps', cause: expect.stringContaining(cause), fix: expect.stringContaining('step') },
      ]);
    expect(doubtsOf(events, first(2, { unit: 'seconds' }), options)).toBeUndefined();
  });

  it("takes a function's yields for steps, and what it returns for the last of them", () => {
    expect(doubtsOf([point({ loss: 3 }), point({ loss: 1 })], first(2))).toBeUndefined();
    const events = [
      point({ loss: 3 }, 10),
      point({ loss: 3 }, 20),
      { kind: 'returned', values: { loss: 1 } },
    ];
    expect(derived(events, first(2))).toBe(20);
  });

  it.each([
    [[100, 200, 300, 400], 1000, false],
    [[700, 800, 900], 1000, false],
    [[750, 850, 950], 1000, true],
    [[800, 900, 950], 1000, true],
    [[997, 998, 999], 1000, true],
    [[0, 1, 2], 3, true],
    [[1, 2], 3, false],
    [[100, 200, 5000], 1000, true],
  ])('with values at %j, has come to step %d: %s', (steps, step, isThere) => {
    const lines = steps.map((each) => `step ${each} loss=1`);
    expect(derived(lines, at(step))).toBe(isThere ? 1 : NOT_REACHED);
  });

  it('keeps the last value of a metric that stops while the run goes on, or before a time', () => {
    expect(derived(['step 1 loss=2', 'step 2 loss=1', 'step 50 lr=1'], at(50))).toBe(1);
    expect(derived(['epoch 1 loss=2', 'step 50 lr=1', 'epoch 2 loss=1'], at(50))).toBe(NOT_REACHED);
    expect(derived(LOSSES, at(300, 'seconds'))).toBe(2);
  });
});

describe('a source with a mean_last', () => {
  const lines = [0, 9, 9, 0, 9, 3, 3, 3, 6].map(
    (loss, index) => `step ${index + 1} loss=${loss} acc=${index + 1}0`,
  );
  const options = { reduce: { loss: { mean_last: 3 } } };

  it.each([
    [first(3), 8],
    [first(3, { unit: 'seconds' }), 8],
    [first(2), NOT_REACHED],
    [at(7), 5],
    [at(2), NOT_REACHED],
    [{ kind: 'atBest', of: 'acc', by: 'loss', goal: 'minimize' }, 80],
    [{ kind: 'atBest', of: 'loss', by: 'loss', goal: 'minimize' }, 3],
  ])('counts by its running mean in %j', (derivation, value) => {
    expect(derived(lines, derivation, options)).toBe(value);
  });

  it('says so, and gets over an early NaN or a huge value', () => {
    const events = [NaN, 1e30, 0.1, 0.1, 0.1, 0.1].map((loss, step) => point({ loss }, step));
    expect(read(events, first(0.1), options).readFrom.x).toBe(
      'the mean of 3 values of "loss" was 0.1 at step 4',
    );
  });
});

it.each([first(3), first(0), at(20)])('gives NaN for %j of a run that diverged', (derivation) => {
  const { metrics, notes } = read([...LOSSES, 'step 50 val loss: inf'], derivation);
  expect(metrics.x).toBeNaN();
  expect(notes.blewUp).toContain('step 50');
});

it('finds its source as any metric is found', () => {
  const lines = ['step 1 Train: loss=1', 'step 1 Val: loss=3', 'step 2 Train: loss=1', 'step 2 Val: loss=2'];
  expect(derived(lines, first(2, { of: 'Val loss' }))).toBe(2);
  expect(derived(['step 1 loss=0,5', 'step 2 loss=1'], first(2))).toMatch(/^Cannot read "loss"/);
  expect(derived(['lss=1'], first(2))).toMatch(/did not report "loss".*Did you mean "lss"/);
});

it('shadows a reported name, and leaves out an unneeded metric that has no source', () => {
  const derive = { loss: at(1), other: first(1, { of: 'absent' }) };
  const result = readRun(['step 1 loss=0.25 other=1', 'step 2 loss=0.5'], { needs: ['loss'], derive });
  expect(result).toMatchObject({ notes: { extent: { values: 2, step: 2 }, resolutions: { loss: 0.01 } } });
  expect([result.metrics, result.problem]).toEqual([{ loss: 0.25 }, undefined]);
});

it("takes the run's time for seconds, unless the run reports its own", () => {
  const metricsOf = (line, needs) => readRun([line], { needs }).metrics;
  expect(metricsOf('loss=1', ['seconds'])).toEqual({ loss: 1, seconds: 2 });
  expect(metricsOf('train seconds=7', ['seconds'])).toEqual({ 'train seconds': 7 });
  expect(metricsOf('loss=1', ['loss'])).toEqual({ loss: 1 });
});

it('doubts the times of values that a file got all at once', () => {
  const events = [3, 2, 1].map((loss, step) => ({ ...point({ loss }, step, 'state.json'), seconds: 60 }));
  const { notes } = read(events, first(2, { unit: 'seconds' }), { metricsFrom: ['state.json'] });
  expect(notes.doubts).toMatchObject([{ kind: 'written_at_once' }]);
});

describe('the value at the best of another', () => {
  const rounds = (linesOf) =>
    [5, 9, 9, 7].flatMap((val, index) => linesOf(index + 1, `val_acc=${val}`, `test_acc=${index + 1}0`));

  it.each([
    ['on one line', rounds((n, val, test) => `epoch ${n} ${val} ${test}`)],
    ['on one line without steps', rounds((_, val, test) => `${test} ${val}`)],
    ['on lines with counters', rounds((n, val, test) => [`epoch ${n} ${test}`, `epoch ${n} ${val}`])],
    ['after it', rounds((n, val, test) => [`epoch ${n} ${val}`, test])],
    ['before it', rounds((n, val, test) => [test, `epoch ${n} ${val}`])],
    ['with the only counter', rounds((n, val, test) => [val, `epoch ${n} ${test}`])],
    ['twice in an epoch', rounds((n, val, test) => [...(n % 2 ? [`Epoch ${n}`] : []), val, test])],
    [
      'twice in an epoch, before it',
      rounds((n, val, test) => [`epoch ${n >> 1} ${test}`, `epoch ${n >> 1} ${val}`]),
    ],
    [
      'only after an improvement',
      rounds((n, val, test) => (n <= 2 ? [`epoch ${n} ${val}`, test] : `epoch ${n} ${val}`)),
    ],
    ['on the other stream', rounds((_, val, test) => [val, printed(`${test}\n`, 'stderr')])],
  ])('is found %s', (_, events) => expect(derived(events, atBest)).toBe(20));

  it('is found in another file, in whichever order they are read', () => {
    const val = [5, 9, 7].map((value, step) => point({ val_acc: value }, step, 'val.csv'));
    const test = [1, 2].map((step) => point({ test_acc: 10 * step }, step, 'test.csv'));
    for (const events of [
      [...val, ...test],
      [...test, ...val],
    ])
      expect(derived(events, atBest, { metricsFrom: ['*.csv'] })).toBe(10);
  });

  it.each([
    [rounds((n, val, test) => (n === 2 ? `epoch ${n} ${val}` : `epoch ${n} ${val} ${test}`))],
    [rounds((n, val, test) => (n === 2 ? val : `${val} ${test}`))],
    [[...rounds((n, val) => `epoch ${n} ${val}`), 'test_acc=1']],
  ])('is a problem where there is none: %j', (events) => {
    expect(derived(events, atBest)).toMatch(/needs "test_acc" where "val_acc" was best.*reported none there/);
  });
});

describe('a resumed run', () => {
  const events = [
    'step 1 loss=5',
    'step 2 loss=4',
    'step 3 loss=1',
    { kind: 'resumed' },
    'step 2 loss=6',
    'step 3 loss=4',
    'step 4 loss=2',
  ];

  it('forgets the values that it repeats', () => {
    const under = (loss) => readRun(events, { needs: ['loss'], reduce: { loss } });
    expect([under('min').metrics.loss, under({ mean_last: 9 }).metrics.loss]).toEqual([2, 17 / 4]);
    expect(under('last').notes.extent).toEqual({ values: 4, step: 4 });
    expect([derived(events, first(2)), derived(events, at(2))]).toEqual([4, 6]);
  });

  it('counts the steps of a repeated epoch once', () => {
    const epoch = (n) => [5, 10].map((step) => `epoch ${n} step ${step}/10 loss=${4 - n}`);
    const lines = [
      ...epoch(1),
      ...epoch(2),
      ...epoch(3).slice(0, 1),
      { kind: 'resumed' },
      ...epoch(2),
      ...epoch(3),
    ];
    expect(derived(lines, first(1))).toBe(25);
  });
});
