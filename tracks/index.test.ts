// What every built-in track promises, checked on a budget of one epoch.
import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { builtinTracks } from './index.ts';
import { drawSplits } from './kit/training/data.ts';
import { lossAndGradient } from './kit/training/evaluate.ts';

vi.mock('./kit/training/data.ts', { spy: true });
vi.mock('./kit/training/evaluate.ts', { spy: true });

// tfjs keeps its engine in a global.
const loadedByTracks = '_tfengine' in globalThis;
const tf = await loadWasm();
const real = await vi.importActual('./kit/training/evaluate.ts');

const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

function run(track, system, seed, overrides = {}, progress = () => {}) {
  const { grid, configs } = track.systems[system] ?? {};
  const config = { ...track.grid, lr: 0.003, ...grid, ...configs?.at(-1), epochs: 1, ...overrides };
  return track.run({ tf, system, config: JSON.parse(JSON.stringify(config)), seed, progress });
}

/** Runs a shard, and notes what it drew and what reached the backend. */
async function observe(track, system, seed) {
  const steps = [];
  let weights = null;
  vi.mocked(lossAndGradient).mockImplementation((...call) => {
    weights ??= digest(call[2]);
    steps.push(call[3]);
    return real.lossAndGradient(...call);
  });
  const metrics = await run(track, system, seed);
  const data = vi.mocked(drawSplits).mock.results.at(-1).value;
  // An idea may change the inputs or the targets, so an example is known by whichever it left alone.
  const order = steps
    .flat()
    .map(({ x, y }) => data.train.findIndex((example) => example.x === x || example.y === y));
  return { metrics, order, weights, data: digest(data) };
}

test('the five tracks load without TensorFlow.js', () => {
  expect([...builtinTracks.keys()].sort()).toEqual([
    'bloch_gauge_pde',
    'kpz_field_forecast',
    'quadratic_context_multitoken',
    'sequence',
    'stochastic_expectation',
  ]);
  expect([loadedByTracks, '_tfengine' in globalThis]).toEqual([false, true]);
});

describe.each([...builtinTracks])('%s', (_, track) => {
  let baseline = null;
  let idea = null;
  let otherSeed = null;
  beforeAll(async () => {
    idea = await observe(track, 'idea', 0);
    baseline = await observe(track, 'baseline', 0);
    otherSeed = await observe(track, 'baseline', 1);
  });

  test('both systems return every metric that the declaration names', () => {
    const named = track.signature.flatMap(({ metric, expect }) => [metric, expect]);
    const names = [track.metric, track.select_on, ...named].filter(
      (name) => typeof name === 'string' && name !== 'lower' && name !== 'higher',
    );
    for (const { metrics } of [baseline, idea]) {
      expect(names.filter((name) => !Number.isFinite(metrics[name]))).toEqual([]);
      expect(metrics.val_mse).not.toBe(metrics.test_mse);
    }
    expect(track.grid.epochs).toBeTypeOf('number');
  });

  test('a seed gives both systems the same data, initial weights and batch order', () => {
    expect(new Set(baseline.order).size).toBe(400);
    for (const part of ['data', 'weights', 'order']) {
      expect(idea[part], part).toEqual(baseline[part]);
      expect(otherSeed[part], part).not.toEqual(baseline[part]);
    }
    expect(idea.metrics.test_mse).not.toBe(baseline.metrics.test_mse);
  });

  test('a huge learning rate diverges without throwing', async () => {
    const { test_mse } = await run(track, 'idea', 0, { lr: 1e30 });
    expect(Number.isNaN(test_mse) || test_mse > 1e6).toBe(true);
  });

  test('a shard that throws leaves no tensor behind', async () => {
    const fail = () => {
      throw new Error('cancelled');
    };
    await expect(run(track, 'idea', 0, {}, fail)).rejects.toThrow('cancelled');
    expect(tf.memory().numTensors).toBe(0);
  });

  test('a shard repeats bit for bit after others ran, and none left memory in use', async () => {
    expect(await run(track, 'idea', 0)).toEqual(idea.metrics);
    expect(tf.memory()).toMatchObject({ numTensors: 0, numBytes: 0, numDataBuffers: 0 });
    expect(tf.backend().numDataIds()).toBe(0);
  });

  test.each([
    ['ideas', {}, 'Unknown system "ideas". The systems are: baseline, idea.'],
    ['toString', {}, 'Unknown system "toString"'],
    ['idea', { epochs: 0 }, '"epochs" must be a whole number above 0, but it is 0.'],
    ['baseline', { epochs: 1.5 }, '"epochs" must be a whole number above 0, but it is 1.5.'],
    ['idea', { lr: '0.01' }, '"lr" must be a number above 0, but it is "0.01".'],
    ['idea', { lr: -1 }, '"lr" must be a number above 0, but it is -1.'],
    ['baseline', { lr: undefined }, '"lr" must be a number above 0, but it is missing.'],
    ['idea', { weight_decay: 0.1 }, 'Unknown config key "weight_decay". The keys are: lr, epochs'],
  ])('refuses %s with %o', async (system, overrides, message) => {
    await expect(run(track, system, 0, overrides)).rejects.toThrow(message);
  });
});
