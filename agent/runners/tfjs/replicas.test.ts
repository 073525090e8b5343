// On wasm, which every machine has. test/replicas.test.ts runs the backend that really batches.
import { afterEach, expect, test, vi } from 'vitest';
import { randomStream } from '#shared/util/random';
import { gaugeCovariant } from '#tracks/bloch_gauge_pde';
import { mlp_tiny, transformer_tiny } from '#tracks/kit/index';
import { lossAndGradient } from '#tracks/kit/training/evaluate';
import { initialWeights } from '#tracks/kit/training/model';
import { range } from '#tracks/kit/training/vectors';
import { kpzCell } from '#tracks/kpz_field_forecast';
import { OPERATIONS } from './replica-ops.ts';
import { stepTogether } from './replica-step.ts';
import { Replicas } from './replicas.ts';
import { loadWasm } from './wasm.ts';

vi.mock('./replica-step.ts', { spy: true });
const real = await vi.importActual('./replica-step.ts');
const tf = await loadWasm();

afterEach(() => vi.mocked(stepTogether).mockReset());

const widths = () => vi.mocked(stepTogether).mock.calls.map(([, traces]) => traces.length);

function shardOf(model, seed, inputs = 4, outputs = inputs) {
  const random = randomStream(seed, 'replicas');
  const numbers = (length) => range(length).map(() => random.uniform(0.2, 1));
  const batch = range(3).map(() => ({ x: numbers(inputs), y: numbers(outputs) }));
  return [model, initialWeights(model, random), batch];
}

/** Twice more than it takes to trust the width, so that the last is the batch's own result. */
async function together(shards, replicas = new Replicas(tf, false)) {
  let steps = [];
  for (const _ of range(6)) steps = await Promise.all(shards.map((shard) => replicas.step(...shard)));
  return steps;
}

async function expectAsUnbatched(shards) {
  const steps = await together(shards);
  for (const [replica, shard] of shards.entries()) {
    const { loss, gradient } = await lossAndGradient(tf, ...shard);
    const scale = Math.max(...gradient.map(Math.abs), 1e-3);
    expect(steps[replica].loss / loss).toBeCloseTo(1, 4);
    expect(
      Math.max(...gradient.map((value, index) => Math.abs(value - steps[replica].gradient[index]))),
    ).toBeLessThan(1e-4 * scale);
  }
  expect(tf.memory().numTensors).toBe(0);
}

const around = (operation) => ({
  parameters: { scale: { shape: [4], init: (random) => random.uniform(0.5, 2) } },
  forward: (tf, { scale }, x) => tf.add(x, operation(tf, tf.mul(x, scale), scale)),
});

const reducing = (name) => (tf, x) => tf.add(tf[name](x, -1, true), tf.mul(tf[name](x, [0]), tf[name](x)));

const USES = {
  ...Object.fromEntries(['max', 'mean', 'min', 'sum'].map((name) => [name, reducing(name)])),
  reshape: (tf, x) => tf.reshape(tf.square(tf.reshape(x, [-1])), [3, -1]),
  expandDims: (tf, x) => tf.sum(tf.mul(tf.expandDims(x, 1), tf.expandDims(x, 2)), 1),
  squeeze: (tf, x) => tf.squeeze(tf.slice(x, [1, 0], [1, 4])),
  slice: (tf, x) => tf.mul(tf.slice(x, 2), tf.slice(x, [0, 1], [-1, 1])),
  transpose: (tf, x) => tf.reshape(tf.transpose(x), [3, 4]),
  addN: (tf, x) => tf.addN([x, tf.square(x)]),
  concat: (tf, x) => tf.slice(tf.concat([tf.concat([x, x]), tf.concat([tf.neg(x), x])], -1), [2, 2], [3, 4]),
  matMul: (tf, x) => tf.matMul(tf.matMul(x, x, false, true), x, true),
};

test.each([...OPERATIONS])(
  '%s gives each replica its own value and gradient',
  async (name, { takesNumbers }) => {
    // tfjs has no gradient for these three where they broadcast.
    const other = (tf, x, scale) => (/imum|Difference/.test(name) ? tf.sub(2, x) : scale);
    const binary = (tf, x, scale) =>
      tf[name](tf[name](tf.add(tf[name](x, other(tf, x, scale)), 3), 0.7), [1, 2, 0.5, 1.5]);
    const model = around(USES[name] ?? (takesNumbers ? binary : (tf, x) => tf[name](x)));
    await expectAsUnbatched(range(3).map((seed) => shardOf(model, seed)));
    expect(widths().at(-1)).toBe(3);
  },
);

test.each([
  ['mlp_tiny', mlp_tiny({ inputs: 4, outputs: 1 }), 4, 1],
  ['transformer_tiny', transformer_tiny({ tokens: 6, features: 2, outputs: 2 }), 12, 2],
  ['the Bloch head', gaugeCovariant(mlp_tiny({ inputs: 3, outputs: 32 })), 3, 32],
  ['the KPZ cell', kpzCell(2.4), 512, 512],
])('%s batches', async (_, model, inputs, outputs) => {
  await expectAsUnbatched(range(3).map((seed) => shardOf(model, seed, inputs, outputs)));
  expect(widths().at(-1)).toBe(3);
});

test("a constant that differs by shard stays each shard's own", async () => {
  const byList = (seed) => around((tf, x) => tf.mul(x, [seed, 1, 2, 3]));
  await expectAsUnbatched(range(3).map((seed) => shardOf(byList(seed), seed)));
  expect(widths().at(-1)).toBe(3);
  await expectAsUnbatched(
    range(3).map((seed) =>
      shardOf(
        around((tf, x) => tf.mul(x, seed)),
        seed,
      ),
    ),
  );
});

test('a model that does anything else trains alone, and a broken one fails alone', async () => {
  await expectAsUnbatched(
    range(2).map((seed) =>
      shardOf(
        around((tf, x) => tf.cumsum(x, 1)),
        seed,
      ),
    ),
  );
  await expectAsUnbatched(
    range(2).map((seed) =>
      shardOf(
        around((tf, x) => tf.mul(x, x.dataSync()[0])),
        seed,
      ),
    ),
  );
  expect(widths()).toEqual([]);

  const replicas = new Replicas(tf, false);
  const [sound, broken] = await Promise.allSettled(
    [(tf, x) => tf.neg(x), (tf, x) => tf.matMul(x, x)].map((use) =>
      replicas.step(...shardOf(around(use), 0)),
    ),
  );
  expect([sound.status, broken.reason.message]).toEqual([
    'fulfilled',
    expect.stringContaining('inner shapes'),
  ]);
});

const MLP = mlp_tiny({ inputs: 4, outputs: 4 });

test("one replica's NaN touches no other", async () => {
  const shards = range(4).map((seed) => shardOf(MLP, seed));
  const clean = await together(shards);
  shards[1][1].fill(Number.NaN);
  const steps = await together(shards);
  expect(steps[1].loss).toBeNaN();
  expect(steps.toSpliced(1, 1)).toEqual(clean.toSpliced(1, 1));
  expect(widths().at(-1)).toBe(4);
});

test.each([
  ['width', false, (replica, width) => replica === 2 && width === 3],
  ['position', true, (replica) => replica === 2],
])('a backend that rounds by %s never changes a result', async (_, isGpu, differs) => {
  vi.mocked(stepTogether).mockImplementation(async (tf, traces) => {
    const steps = await real.stepTogether(tf, traces);
    for (const [replica, { gradient }] of steps.entries())
      if (differs(replica, steps.length)) gradient[7] += 1e-6;
    return steps;
  });
  const shards = range(3).map((seed) => shardOf(MLP, seed));
  const [alone] = await together([shards[2]], new Replicas(tf, isGpu));
  expect((await together(shards, new Replicas(tf, isGpu)))[2]).toEqual(alone);
  expect([...new Set(widths())]).toEqual(isGpu ? [16] : [2, 3]);
});
