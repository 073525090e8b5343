import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { configJson } from '#shared/model/config';
import { InputError } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import { Workspace } from '../../test/support/workspace.ts';
import { loadStudy } from './load.ts';
import { studyFileSchema } from './schema.ts';

async function load(content, ...assignments) {
  const workspace = new Workspace().write({
    'my study.yaml': content,
    'train.py': '',
    'my train.py': '',
    'sub/data/a': '',
  });
  return (await loadStudy(workspace.path('my study.yaml'), assignments)).study;
}

const BLOCH = 'track: bloch_gauge_pde\n';
const configsOf = (study) => study.systems.map((system) => system.configs.map(configJson));

it("fills in the defaults, and takes the rest from the track's", async () => {
  expect(await load(BLOCH)).toMatchObject({
    name: 'my study',
    metric: 'test_mse',
    goal: 'minimize',
    selectOn: 'val_mse',
    seeds: [0, 1, 2, 3, 4, 5, 6, 7],
    tuningSeeds: [1000, 1001, 1002, 1003],
    protocol: 'fresh',
    systems: [{ name: 'baseline' }, { name: 'idea' }],
  });
});

it.each([
  ['{ log: [1e-4, 1e-1], n: 7 }', '0.0001 0.000316 0.001 0.00316 0.01 0.0316 0.1'],
  ['{ log: [16, 256], n: 5 }', '16 32 64 128 256'],
  ['{ linear: [0, 1], n: 3 }', '0.0 0.5 1.0'],
  ['{ linear: [-0.3, 0.1], n: 5 }', '-0.3 -0.2 -0.1 0.0 0.1'],
  ['{ linear: [0.999, 0.9999], n: 4 }', '0.999 0.9993 0.9996 0.9999'],
  ['{ Log: [1, 100], N: 3 }', '1 10 100'],
  ['{ linear: [64, 64] }', '{"linear":[64,64]}'],
  ['{ log: [loss, lr] }', '{"log":["loss","lr"]}'],
  ['{ log: true, n: 2 }', '{"log":true,"n":2}'],
])('reads %s in a grid', async (range, values) => {
  const { systems } = await load(
    'command: x {a}\nmetric: loss\ngrid: { a: { linear: [1, 2], n: 2 } }',
    'grid.a=1',
    `grid.a=${range}`,
  );
  expect(systems[0].configs.map(({ a }) => a).join(' ')).toBe(values);
});

it('tunes on the first paired seeds under reuse', async () => {
  expect((await load(`${BLOCH}protocol: reuse\nseeds: [9, 5, 7, 5, 3, 1]`)).tuningSeeds).toEqual([
    1, 3, 5, 7,
  ]);
  expect((await load(`${BLOCH}protocol: reuse\nseeds: 2`)).tuningSeeds).toEqual([0, 1]);
});

it("lays --set over the file, and a system's grid over the shared one", async () => {
  const study = await load(
    `${BLOCH}seeds: 3\ngrid: { lr: [0.1, 0.2] }`,
    'seeds=12',
    'systems.idea.grid.lr=0.5',
    'grid.epochs=2',
  );
  expect(study.seeds).toHaveLength(12);
  expect(configsOf(study)).toEqual([
    ['{"lr":0.1,"epochs":2}', '{"lr":0.2,"epochs":2}'],
    ['{"lr":0.5,"epochs":2}'],
  ]);
});

it('keeps a float a float, and runs a value listed twice once', async () => {
  const study = await load(`${BLOCH}grid: { lr: [1e-3, 0.001, 1.0e-3, 0.0, 0, 1e3], epochs: [[1, 2.0]] }`);
  expect(configsOf(study)[0]).toEqual(
    ['0.001', '0.0', '1000.0'].map((lr) => `{"lr":${lr},"epochs":[1,2.0]}`),
  );
});

describe('a file as people save it', () => {
  const clean = `${BLOCH}name: étude\ngoal: minimize\nseeds: 6\nmargin: 1%\n`;
  const utf16 = Buffer.from(`\ufeff${clean}`, 'utf16le');
  it.each([
    ['a byte-order mark', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['UTF-16', utf16],
    ['big-endian UTF-16', Buffer.from(utf16).swap16()],
    ['Windows-1252', Buffer.from(clean, 'latin1')],
    ['other letter case', clean.replace('goal: minimize', 'Goal: Minimise').replace('seeds', 'SEEDS')],
    ['JSON', JSON.stringify({ track: 'bloch_gauge_pde', name: 'étude', seeds: 6, margin: '1%' }, null, '\t')],
  ])('reads the same with %s', async (_, content) => {
    expect({ ...(await load(content)), about: null }).toEqual({ ...(await load(clean)), about: null });
  });
});

const bomb = Array.from(
  { length: 12 },
  (_, level) => `  k${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
).join('\n');
const axis = `[${Array.from({ length: 600 }, (_, index) => index + 1).join(', ')}]`;

it.each([
  ['seeds: 4\nsedes: 3', ':3: "sedes" is not a known key. Did you mean "seeds"?'],
  ['epochs: 3', ':2: "epochs" is not a known key. Did you mean "grid.epochs"?'],
  [
    'grid:\n  lr: 0.1\n  epoch: 3',
    ':4: "grid.epoch" is not a config key of this track\'s baseline. Did you mean "epochs"?',
  ],
  ['systems:\n  idea:\n    gird: {}', ':4: "systems.idea.gird" is not a known key. Did you mean "grid"?'],
  ['systems: { ideas: {} }', 'Did you mean "idea"?'],
  ['seeds: 0', ':2: "seeds" must be a count'],
  ['seeds: [1, 2.5]', 'must be a count'],
  ['margin: 0', ':2: "margin" must be a positive'],
  ['margin: 0%', ':2: "margin" must be a positive'],
  ['metric: score', '"goal" is needed, because the name "score" does not settle it'],
  ['tuning_seeds: [3, 100]', 'both hold seed 3'],
  ['protocol: reuse\ntuning_seeds: 9', ':3: "tuning_seeds" must all be paired seeds'],
  ['grid: { lr: [] }', 'is an empty list'],
  ['grid: { lr: .nan }', 'must be a finite number'],
  ['grid: { lr: [0,001, 0,003] }', ':2: [0,001, 0,003] is ambiguous'],
  ['grid:\n  lr: 0.1, 0.3', ':3: 0.1, 0.3 is ambiguous'],
  [
    'signature:\n  - { metric: a, expect: lower }\n  - { metric: b, expect: 1 }',
    ':4: "signature[1].tolerance" is needed',
  ],
  ['signature: [{ metric: a, expect: 0, tolerance: 5% }]', 'cannot be a percentage of 0'],
  ['signature: [{ metric: a, expect: lower, system: idae }]', 'Did you mean "idea"?'],
  ['seeds: 3\nseeds: 4', ':3: Map keys must be unique'],
  ['grid: [', 'Check the indentation and brackets'],
  ['seeds: 100000000000', 'the limit is 1,000,000'],
  [`grid: { lr: ${axis}, epochs: ${axis} }`, 'has 2,880,016 shards'],
  [`grid:\n  k0: &a0 [1]\n${bomb}`, 'in place of aliases'],
  ['grid: &a { lr: *a }', 'in place of aliases'],
  [`# ${'x'.repeat(2 ** 20)}`, 'larger than the limit of 1 MiB'],
])('refuses mistake %#', async (lines, message) => {
  const error = await load(BLOCH + lines).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain('\n');
});

it.each([
  ['', 'grid.lr=0.1'],
  ['', 'systems.idea.grid.lr=[0.1, 0.3]'],
  ['grid: { lr: 0.1 }', 'seeds=8'],
])('refuses a value that reaches no config: %s --set %s', async (lines, assignment) => {
  await expect(load(`track: kpz_field_forecast\n${lines}`, assignment)).rejects.toThrow(
    /has no effect, because "systems.\w+.configs"/,
  );
});

it('moves the default tuning seeds out of the way of the paired ones', async () => {
  expect((await load(`${BLOCH}seeds: 1001`)).tuningSeeds[0]).toBe(1_000_000);
});

describe('a study of your own code', () => {
  const LOSS = 'metric: loss\n';

  it('splits a command as a shell would, and lets a system have its own', async () => {
    const study = await load(
      `${LOSS}command: python 'my train.py' --tag "a b"c\\ d --json {{}} --seed={seed}\nsystems:\n  idea: { python: train:run }\n  Baseline:`,
    );
    expect(study.systems.map(({ name, code }) => ({ name, ...code }))).toMatchObject([
      {
        name: 'Baseline',
        kind: 'command',
        words: ['python', 'my train.py', '--tag', 'a bc d', '--json', '{{}}', '--seed={seed}'],
      },
      { name: 'idea', kind: 'python', file: 'train.py', function: 'run' },
    ]);
  });

  it.each([
    ['90', 90],
    ['2h', 7200],
    ['1h 30m', 5400],
    ['0.5 Minutes', 30],
  ])('reads the timeout %s', async (text, seconds) => {
    expect((await load(`${LOSS}command: x\ntimeout: ${text}`)).timeoutMs).toBe(seconds * 1000);
  });

  it.each([
    ['seeds: 3', '"command" is missing'],
    ['command: x\npython: train.py:run', ':3: "python" and "command" are both given'],
    ['command: x\ntrack: sequence', ':2: "command" does not go with this "track"'],
    [
      'command: x --lr {rl}\ngrid: { lr: 1 }',
      ':2: "command" uses {rl}, which a config of baseline lacks. Add it to "grid". Did you mean "lr"?',
    ],
    ['command: x {lr:.3f}', 'Write a plain brace as {{'],
    ['command: x "a', 'never closed'],
    ['command: x && y', 'holds &&, but it runs without a shell'],
    ['command: x 2>log', 'without a shell'],
    ['command: x "$HOME/a"', 'without a shell'],
    ['command: python trian.py', 'names trian.py, which is not in'],
    ['command: python ../train.py', 'beside or above the script'],
    ['command: x $HOME', 'without a shell'],
    ['command: bash -ec "x {a}"\ngrid: { a: "1; rm b" }', 'where "1; rm b" would be syntax'],
    ['python: /usr/bin/python3', 'must be FILE:FUNCTION'],
    ['python: trian.py:run', 'names trian.py, which is not in'],
    ['python: ../train.py:run', "not inside the study's folder"],
    [
      'command: x\ndata:\n  - sub/data\n  - sub/../../x',
      ':5: "data[1]" names sub/../../x, which is not inside',
    ],
    ['command: x\ndata: /etc', "not inside the study's folder"],
    ['command: x\ndata: [.env]', 'never shipped'],
    ["command: x\nextract: { loss: 'a (' }", ':3: "extract.loss" is not a regular expression'],
    ["command: x\ndiverged_if: 'a|'", 'matches even an empty line'],
    ['command: x\nreduce: { loss: best }', ':3: "reduce.loss" must be last, min, max'],
    ['command: x\ntimeout: 5ms', ':3: "timeout" must be a duration'],
    ['command: x\ngrid: { seed: [1, 2] }', 'Use the study\'s "seeds"'],
    ['command: x\ngrid: { a: "x\\0y" }', 'NUL'],
    ['command: x\nmax_seeds: 6', ':3: "max_seeds" is 6, which is below the 8 seeds'],
    ['command: x\nseeds: 2\nmax_seeds: 5', 'Make it at least 6.'],
    ['command: x\nmax_seeds: 1001', 'up to 1000'],
    ['command: x\nmargin: 0', '"margin" must be a positive number'],
    ['command: x\nmargin: 0%', '"margin" must be a positive number'],
    [
      'command: x {a}\ngrid: { a: [1, 2] }\nmax_seeds: 32\ntuning_seeds: [20]',
      'and "max_seeds" both hold seed 20',
    ],
    ['command: x\ngrid: { a: [1, 2], b: [3, 4] }\nextend_grid: 1', 'has nothing to extend'],
    ['command: x\ngrid: { a: { log: [0, 1], n: 3 } }', '"grid.a.log" must be above 0'],
    ['command: x\ngrid: { a: { log: [1, 2, 3], n: 3 } }', 'must be two different numbers'],
    ['command: x\ngrid: { a: { log: [1, 2] } }', '"grid.a.n" must be the number of points'],
    ['command: x\ngrid: { a: { log: [1, 2], num: 3 } }', '"grid.a.n" must be the number of points'],
    ['command: x\ntasks: []', '"tasks" is empty'],
    ['command: x\ntasks: [a]\ngrid: { task: b }', 'is set by "tasks"'],
  ])('refuses %j', async (lines, message) => {
    const error = await load(LOSS + lines).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});

it('has a published JSON Schema that is up to date', async () => {
  const schema = {
    title: 'A pairgrid study',
    ...z.toJSONSchema(studyFileSchema, { target: 'draft-7', io: 'input' }),
  };
  await expect(jsonText(schema)).toMatchFileSnapshot('../../study.schema.json');
});
