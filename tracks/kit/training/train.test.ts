import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { randomStream } from '#shared/util/random';
import { train } from './train.ts';
import { range } from './vectors.ts';

const tf = await loadWasm();
const shard = { tf, seed: 0, progress() {} };
const line = {
  parameters: { slope: { shape: [1, 1], init: () => 0 }, offset: { shape: [1], init: () => 0 } },
  forward: (tf, { slope, offset }, x) => tf.add(tf.matMul(x, slope), offset),
};
const examples = range(10).map((index) => ({ x: [index / 10], y: [(2 * index) / 10 - 1] }));
const options = { model: line, examples, lr: 0.1, epochs: 2, batchSize: 4 };

test('fits a line, and predicts any number of inputs in order', async () => {
  const trained = await train(shard, { ...options, epochs: 150 });
  const outputs = await trained.predict(range(100).map((index) => [index / 100]));
  expect(outputs).toEqual(range(100).map((index) => [expect.closeTo(index / 50 - 1, 3)]));
  expect(
    await trained.mse([
      { x: [0], y: [2] },
      { x: [1], y: [0] },
    ]),
  ).toBeCloseTo((9 + 1) / 2, 2);
});

test('each epoch visits every example once, in a new order', async () => {
  const seen = [];
  const augment = (batch) => {
    seen.push(batch.map((example) => examples.indexOf(example)));
    return batch;
  };
  await train(shard, { ...options, augment });
  const [first, second] = [seen.slice(0, 3).flat(), seen.slice(3).flat()];
  expect(seen.map((batch) => batch.length)).toEqual([4, 4, 2, 4, 4, 2]);
  expect([first.toSorted(), second.toSorted()]).toEqual([range(10), range(10)]);
  expect(first).not.toEqual(second);
});

test('reports the loss per example once an epoch', async () => {
  const points = [];
  // So small a step leaves the output at 0, where the loss is the mean of y².
  await train({ ...shard, progress: (point) => points.push(point) }, { ...options, lr: 1e-12 });
  const metrics = { train_loss: expect.closeTo(0.34, 6) };
  expect(points).toEqual([
    { step: 1, fraction: 0.5, metrics },
    { step: 2, fraction: 1, metrics },
  ]);
});

const after = (change) => ({ model: { ...line, forward: (...inputs) => change(line.forward(...inputs)) } });
const fail = () => {
  throw new Error('broken');
};

test.each([
  ['the model throws', after(fail), 'broken'],
  [
    'an operation has no gradient',
    after((y) => tf.reshape(tf.maxPool(tf.reshape(y, [-1, 1, 1]), 1, 1, 'valid'), [-1, 1])),
    'MaxPool',
  ],
  [
    'the output has the wrong shape',
    after((y) => tf.reshape(y, [-1])),
    'has shape [4], but the targets have [4,1]',
  ],
  ['augment throws', { augment: fail }, 'broken'],
  ['examples are ragged', { examples: [examples[0], { x: [0], y: [1, 2] }] }, 'differ in length'],
  ['there are no examples', { examples: [] }, 'no examples'],
  ['the batch size is 0', { batchSize: 0 }, '"batchSize" must be a whole number above 0'],
])('throws and leaks nothing when %s', async (_, change, message) => {
  const memory = () => [tf.memory().numTensors, tf.backend().numDataIds()];
  const before = memory();
  await expect(train(shard, { ...options, ...change })).rejects.toThrow(message);
  expect(memory()).toEqual(before);
});

test('a run that is stopped after any step, and resumed, equals an unbroken one', async () => {
  async function attempt(restored, stopsAt = Infinity) {
    const noise = randomStream(0, 'noise');
    const seen = { points: [], batches: 0 };
    const augment = (batch) => {
      if (seen.batches++ === stopsAt) seen.saved = structuredClone(seen.current());
      return batch.map(({ x, y }) => ({ x: [x[0] + noise.normal()], y }));
    };
    const resumable = (state) => {
      seen.current = state;
      return restored;
    };
    const trained = await train(
      { ...shard, resumable, progress: (point) => seen.points.push(point) },
      { ...options, augment },
    );
    return { ...seen, result: [await trained.predict([[1]]), noise.normal()] };
  }
  const { result, points } = await attempt();
  for (const steps of range(6)) {
    const { saved } = await attempt(undefined, steps);
    expect(saved.steps).toBe(steps);
    expect(await attempt(structuredClone(saved))).toMatchObject({ result, points });
    // It really starts from what was saved.
    saved.weights[0] += 1;
    expect((await attempt(saved)).result).not.toEqual(result);
  }
});
