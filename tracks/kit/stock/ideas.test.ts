import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { range } from '../training/vectors.ts';
import { dynamics } from './dynamics.ts';
import { readRows } from './files.ts';
import { defineIdeas } from './ideas.ts';

const tf = await loadWasm();

const run = (idea, config, system = 'idea') =>
  defineIdeas({ name: 'test', ideas: { idea } }).run({
    tf,
    system,
    config: { lr: 0.01, ...config },
    seed: 0,
    progress() {},
  });

function fileWith(content) {
  const folder = mkdtempSync(join(tmpdir(), 'pairgrid-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'data'), content);
  return join(folder, 'data');
}

test.each(['sequence', 'dynamics', 'vision', 'language'])(
  'the baseline clearly beats a trivial predictor on %s',
  async (task) => {
    const { test_loss, trivial_loss } = await run({}, { task }, 'baseline');
    expect(test_loss).toBeLessThan(0.8 * trivial_loss);
  },
);

const IDEAS = {
  activation: { activation: (tf, x) => tf.tanh(x) },
  loss: { loss: (tf, output, target) => tf.abs(tf.sub(output, target)) },
  input: { input: (x) => x.flatMap((value) => [value, Math.sin(value)]) },
  optimizer: {
    optimizer({ weights, gradient, lr, state }) {
      const velocity = state('velocity');
      for (const index of weights.keys()) {
        velocity[index] = 0.9 * velocity[index] + gradient[index];
        weights[index] -= lr * velocity[index];
      }
    },
  },
};

test.each(['dynamics', 'language'])(
  'on %s each part changes the training, and no part changes nothing',
  async (task) => {
    const config = { task, epochs: 1 };
    const baseline = await run({}, config, 'baseline');
    expect(await run({}, config)).toEqual(baseline);
    for (const [part, idea] of Object.entries(IDEAS)) {
      const { test_loss, trivial_loss } = await run(idea, config);
      expect([Number.isFinite(test_loss), test_loss !== baseline.test_loss, trivial_loss], part).toEqual([
        true,
        true,
        baseline.trivial_loss,
      ]);
    }
  },
);

test('an idea is told its task and its own settings', async () => {
  const told = [];
  await run((context) => told.push(context) && {}, { task: 'vision', epochs: 1, slope: 0.2 });
  expect(told).toEqual([{ task: 'vision', classifies: true, settings: { slope: 0.2 } }]);
});

const lines = (count, line) => range(count).map(line).join('\r\n');

test.each([
  ['sequence', `\uFEFFdate,value\n${lines(600, (day) => `2020-01-${day},${50 + Math.sin(day)}`)}`],
  ['dynamics', lines(600, (step) => `${Math.sin(step / 3)}\t${100 * Math.cos(step / 3)}`)],
  ['vision', `label,a,b\n${lines(300, (row) => (row < 150 ? `cat,255,${row % 9}` : `dog,${row % 9},255`))}`],
  ['language', 'One, two, three. '.repeat(60)],
])("%s learns from a user's file", async (task, content) => {
  const { test_loss, trivial_loss } = await run({}, { task, file: fileWith(content), epochs: 5 });
  expect(test_loss).toBeLessThan(0.3 * trivial_loss);
});

test.each([
  ["pandas' index", `,x,v\n${lines(4, (row) => `${row},${row ** 2},7`)}`],
  ['a nameless index', lines(4, (row) => `${row + 1}\t${row ** 2}\t7`)],
  ['a time', `t;x;v\n${lines(4, (row) => `${row / 10};${row ** 2};7`)}`],
  ['aligned columns', lines(4, (row) => `${String(row ** 2).padStart(6 - row)}    7 `)],
])('a table with %s gives only its data', (_, content) => {
  expect(readRows(fileWith(content)).map(({ numbers }) => numbers)).toEqual([0, 1, 4, 9].map((x) => [x, 7]));
});

test('a label is found by its name', () => {
  expect(readRows(fileWith('filename,a,b,label\nx.png,1,2,7'), { labelled: true })).toEqual([
    { label: '7', numbers: [1, 2] },
  ]);
});

test('a file in time order is split in that order, for every seed', () => {
  const file = fileWith(lines(5000, String));
  const splits = [0, 1].map((seed) => dynamics.fromFile(file, seed));
  const timesOf = (part) => splits.flatMap((each) => each[part].map(({ x }) => x[0]));
  expect(Math.max(...timesOf('train'))).toBeLessThan(Math.min(...timesOf('val')));
  expect(Math.max(...timesOf('val'))).toBeLessThan(Math.min(...timesOf('test')));
});

test.each([
  [{}, { task: 'visoin' }, 'There is no stock task "visoin"'],
  [{}, { task: 'vision', epoch: 3 }, 'Unknown config key "epoch"'],
  [{ optimiser() {} }, {}, 'unknown part "optimiser". Did you mean "optimizer"?'],
  [
    { input: (x) => [...x, 1] },
    { task: 'sequence' },
    "17 numbers, which do not divide into this task's 16 tokens",
  ],
  [{}, { task: 'vision', file: 'nowhere.csv' }, 'Cannot read nowhere.csv (ENOENT)'],
  [{}, { task: 'sequence', content: '1\n2\n3' }, 'is too short'],
  [{}, { task: 'dynamics', content: '1,2\n3,4\n5,x' }, ':3: "x" is not a finite number'],
  [{}, { task: 'dynamics', content: '1;2,5\n3;4,5' }, 'write decimals with a point'],
  [{}, { task: 'dynamics', content: '1,2\n3' }, 'is not a table'],
  [{}, { task: 'vision', content: '1,2\n1,4' }, 'has 1 different labels'],
])('refuses %o with %o', async (idea, { content, ...config }, message) => {
  await expect(async () =>
    run(idea, { ...config, ...(content && { file: fileWith(content) }) }),
  ).rejects.toThrow(message);
});
