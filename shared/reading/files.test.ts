import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { metricValue } from '#shared/model/metrics';
import { curveOf, point, readRun } from '../../test/support/read-run.ts';

const EVENTS = 'events.out.tfevents.900.host';
const file = (path, name, values, from = 1) =>
  values.map((value, index) => point({ [name]: value }, from + index, path));
const result = (path, name, value) => [point({ [name]: value }, undefined, path)];
const read = (events, metric, options) =>
  readRun(events, { needs: [metric], metricsFrom: ['out'], ...options });

function outcome(events, metric, options) {
  const { metrics, problem, notes } = read(events, metric, options);
  return problem ?? notes.doubts ?? metricValue(metrics, metric);
}

const meanOf = (name, count) => ({ reduce: { [name]: { mean_last: count } } });

it('prefers a file to printed output, and draws one curve', () => {
  const events = [...file('out/m.csv', 'val/loss', [0.5, 0.12345]), 'epoch 1 val/loss=0.123 acc=1'];
  const reading = read(events, 'val/loss');
  expect(reading).toMatchObject({
    metrics: { 'val/loss': 0.12345, acc: 1 },
    readFrom: { 'val/loss': 'out/m.csv: val/loss = 0.12345 at step 2' },
  });
  expect(reading.notes).toEqual({ extent: { values: 2, step: 2 } });
  expect(curveOf(reading, 'val/loss').join(' ')).toBe('1,0.5 2,0.12345');
  expect(outcome(events, 'val/loss', { extract: { 'val/loss': 'loss=(\\S+)' } })).toBe(0.123);
});

describe('copies', () => {
  const losses = [0.9, 0.3, 0.1, 0.2];

  it.each([
    ['in float32', file(`out/${EVENTS}`, 'loss', losses.map(Math.fround))],
    [
      'in result files',
      [...result('out/eval_results.json', 'loss', 0.2), ...result('out/all_results.json', 'loss', 0.2)],
    ],
    [
      'in checkpoints',
      [1, 2, 4].flatMap((count) =>
        file(`out/checkpoint-${count}/state.json`, 'loss', losses.slice(0, count)),
      ),
    ],
  ])('are one metric: %s', (_, copies) => {
    const events = [...copies, ...file('out/state.json', 'loss', losses)];
    expect(read(events, 'loss').metrics).toEqual({ loss: 0.2 });
    expect(outcome(events, 'loss', meanOf('loss', 3))).toBeCloseTo(0.2, 12);
  });

  it('continue one curve', () => {
    const events = [2, 4].flatMap((count) =>
      file(`out/checkpoint-${count}/state.json`, 'loss', losses.slice(0, count)),
    );
    expect(curveOf(read(events, 'loss'), 'loss').map(([, loss]) => loss)).toEqual(losses);
  });

  it("include the best checkpoint's result, which has the last word", () => {
    const events = [
      ...file('out/state.json', 'loss', losses),
      ...result('out/eval_results.json', 'loss', 0.1),
    ];
    expect(outcome(events, 'loss')).toBe(0.1);
  });
});

describe('files that disagree', () => {
  const keras = [
    ...file(`out/Jan05/train/${EVENTS}`, 'acc', [0.7, 0.9, 1]),
    ...file(`out/Jan05/validation/${EVENTS}`, 'acc', [0.6, 0.8, 1]),
  ];

  it('are ambiguous, even if they end alike, and are told apart by their folders', () => {
    expect(outcome(keras, 'acc')).toContain('ambiguous: the run reported "train acc", "validation acc"');
    expect(outcome(keras, 'validation acc', meanOf('acc', 2))).toBe(0.9);
    expect(outcome(keras, 'validation/acc', meanOf('validation/acc', 2))).toBe(0.9);
    expect(curveOf(read(keras, 'validation acc'), 'validation acc').join(' ')).toBe('1,0.6 2,0.8 3,1');
  });

  it('keep those names in a run where they happen to agree', () => {
    const events = [0, 1].flatMap((rank) => result(`out/rank${rank}.json`, 'acc', 1));
    expect([outcome(events, 'rank1.json acc'), outcome(events, 'rank0 acc')]).toEqual([1, 1]);
  });

  it('let no printed value stand in', () => {
    expect(outcome([...keras, 'acc=0.5'], 'acc')).toContain('ambiguous');
  });

  it('give a doubt where a result is none of the series', () => {
    const events = [
      ...file('out/state.json', 'loss', [3, 2]),
      ...result('out/eval_results.json', 'loss', 2.5),
    ];
    expect(outcome(events, 'loss')).toMatchObject([
      {
        line: 'out/eval_results.json: loss = 2.5',
        other: 'out/state.json: loss = 2 at step 2',
        fix: 'Set "metric: eval_results.json loss" or "metric: state.json loss".',
      },
    ]);
    expect([outcome(events, 'eval_results.json loss'), outcome(events, 'state.json loss')]).toEqual([2.5, 2]);
  });

  it('give a doubt where one file has two values for each step', () => {
    const events = [1, 1, 2, 2].map((step, index) => point({ loss: index }, step, 'out/m.csv'));
    expect(outcome(events, 'loss')).toMatchObject([{ kind: 'several_at_one_step' }]);
  });
});

it('joins successive event files, however their events are interleaved', () => {
  const files = [
    file(`out/${EVENTS}`, 'loss', [9, 8, 1]),
    file('out/events.out.tfevents.1000.host', 'loss', [6, 4, 5], 3),
    file('out/m.csv', 'acc', [1, 2]),
  ].map((events, seconds) => events.map((event) => ({ ...event, seconds })));
  const derive = { x: { kind: 'first', of: 'loss', side: 'below', target: 4, unit: 'steps' } };
  fc.assert(
    fc.property(fc.array(fc.nat(2), { size: 'medium' }), (turns) => {
      const rest = files.map((events) => [...events]);
      const events = [...turns.flatMap((turn) => rest[turn].shift() ?? []), ...rest.flat()];
      expect(read(events, 'loss', meanOf('loss', 9)).metrics.loss).toBe(6.4);
      const { metrics, notes } = read(events, 'loss', { derive });
      expect(Object.entries(metrics)).toEqual([
        ['loss', 5],
        ['acc', 2],
        ['x', 4],
      ]);
      expect(notes).toEqual({ extent: { values: 5, step: 5 } });
    }),
    { numRuns: 30 },
  );
});

describe('event files in one folder', () => {
  const writer = (process, values, from = 1, time = 900) =>
    file(`out/events.out.tfevents.${time}.host.${process}`, 'loss', values, from);
  const together = (first, second) => first.flatMap((event, index) => [event, second[index] ?? []].flat());

  it.each([
    ['in turn', together(writer('7.0', [3, 2, 1], 1, 901), writer('8.0', [6, 5, 4]))],
    ['at other steps', together(writer('7.0', [3, 2, 1]), writer('7.1', [5, 4], 2))],
    ['one after the other', [...writer('7.0', [3, 2, 1]), ...writer('8.0', [6, 5, 4])]],
    ['once each', [...writer('7.0', [1]), ...writer('8.0', [4])]],
    [
      'before and after a resume',
      [
        ...together(writer('7.0', [9, 8]), writer('8.0', [7, 6])),
        { kind: 'resumed' },
        ...together(writer('17.0', [2, 1], 2, 950), writer('18.0', [5, 4], 2, 950)),
      ],
    ],
  ])('are doubted where ranks log %s, and each has a name', (_, events) => {
    expect(outcome(events, 'loss')).toMatchObject([
      { kind: 'two_writers', fix: 'Set "metric: writer 1 loss" or "metric: writer 2 loss".' },
    ]);
    expect([outcome(events, 'writer 1 loss'), outcome(events, 'writer 2 loss')]).toEqual([1, 4]);
    expect(outcome(events, 'writer 2 loss', { reduce: { 'writer 2 loss': 'min' } })).toBe(4);
  });

  it.each([
    ['a resume', [...writer('7.0', [9, 8, 7]), ...writer('8.0', [6, 5, 1], 2, 901)]],
    ['a fresh start', [...writer('7.0', [9, 8]), ...writer('8.0', [6, 5, 1], 1, 901)]],
    ['an evaluation after training', [...writer('7.0', [9, 8]), ...writer('7.1', [1], 2)]],
    ['a second evaluation', [...writer('7.0', [9]), ...writer('7.1', [1])]],
    ['ranks that agree', together(writer('7.0', [3, 2, 1]), writer('8.0', [3, 2, 1]))],
    ['a rank that lags', together(writer('7.0', [3, 2, 1]), writer('8.0', [3, 2]))],
  ])('are one series in %s', (_, events) => {
    expect([outcome(events, 'loss'), outcome(events, 'writer 1 loss')]).toEqual([1, 1]);
  });
});

describe('a caveat about one name', () => {
  const events = (kind, where) => [
    ...[3, 2].map((value, step) => point({ loss: value, lr: value }, step, 'out/m.csv')),
    { kind: 'caveat', file: 'out/m.csv', caveat: { name: 'loss', kind, where } },
  ];

  it('is said only where that name is needed', () => {
    expect(read(events('blank', 'line 4'), 'loss').notes.damage).toEqual([
      'out/m.csv: "loss" is blank from line 4 on, which is how some programs write NaN.',
    ]);
    expect(outcome(events('kept', 'out/m.csv'), 'loss')).toMatchObject([{ kind: 'shipped_file' }]);
    for (const kind of ['blank', 'kept', 'begun'])
      expect(read(events(kind, 'x'), 'lr').notes).toEqual({ extent: { values: 2, step: 1 } });
  });

  it('about its first values is said only where those count', () => {
    const begun = events('begun', 'out/m.csv');
    expect([outcome(begun, 'loss'), outcome(begun, 'loss', meanOf('loss', 2))]).toEqual([2, 2.5]);
    const derive = { x: { kind: 'first', of: 'loss', side: 'below', target: 4, unit: 'steps' } };
    for (const [metric, options] of [
      ['loss', { reduce: { loss: 'min' } }],
      ['loss', meanOf('loss', 3)],
      ['x', { derive }],
    ])
      expect(outcome(begun, metric, options)).toMatchObject([{ kind: 'shipped_file' }]);
  });
});

it('carries on in the new folder of a resumed run', () => {
  const events = [
    ...file('out/version_0/m.csv', 'loss', [9, 8, 1]),
    { kind: 'resumed' },
    ...file('out/version_1/m.csv', 'loss', [6, 5], 3),
  ];
  expect(outcome(events, 'loss', meanOf('loss', 9))).toBe(7);
});

it('says how far a damaged file was read', () => {
  const damaged = (path) => ({ kind: 'damaged', file: path, reason: 'it is cut off' });
  const events = [
    ...file('out/m.csv', 'loss', [2, 1]),
    damaged('out/m.csv'),
    damaged('out/a.json'),
    damaged('x.json'),
  ];
  const damage = [
    'out/a.json could not be read, because it is cut off.',
    'out/m.csv was read up to step 2, because it is cut off.',
  ];
  expect(read(events, 'loss')).toMatchObject({ metrics: { loss: 1 }, notes: { damage } });
  expect(outcome(events, 'acc')).toContain(damage.join('\n'));
});

describe('files that the study does not name', () => {
  const events = [
    'lr=1',
    ...result('config.json', 'depth', 3),
    ...file(`runs/Jan05_host/${EVENTS}`, 'Loss/val', [2, 1]),
  ];

  it('give no metrics and no curves', () => {
    expect(readRun(events, { needs: ['lr'] })).toMatchObject({ metrics: { lr: 1 }, progress: [] });
    expect(readRun(events).metrics).toEqual({ lr: 1 });
  });

  it('are listed when a metric is missing, with the setting that reads them', () => {
    expect(
      readRun(events, { needs: ['val_loss'] })
        .problem.split('\n')
        .slice(2),
    ).toEqual([
      '  runs/Jan05_host: "Loss/val"',
      '  config.json: "depth"',
      'To read the first, set "metrics_from: [runs]", and give the name as it is there, such as "Loss/val".',
    ]);
    expect(outcome(events, 'Loss/val')).toMatch(
      /No file that "metrics_from" names.*"metrics_from: \[out, runs\]"\.$/s,
    );
    expect(outcome(events, 'Loss/val', { metricsFrom: ['runs'] })).toBe(1);
  });

  it.each([
    [EVENTS, '*tfevents*'],
    ['{output}/seed3/m.csv', '{output}'],
    ['results_3.json', 'results_*.json'],
  ])('are matched in every shard: %s', (path, pattern) => {
    const events = result(path, 'acc', 1);
    expect(readRun(events, { needs: ['acc'] }).problem).toContain(`metrics_from: ['${pattern}']`);
    expect(outcome(events, 'acc', { metricsFrom: [pattern] })).toBe(1);
  });
});

it("names what a function's metric last held", () => {
  const events = [point({ loss: 1 }, 0), { kind: 'returned', values: {}, others: { loss: 'a list' } }];
  expect(readRun(events, { needs: ['loss'] }).problem).toBe(
    'The last value of "loss" is a list. Give one number.',
  );
});
