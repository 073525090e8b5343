import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { NAMELESS } from '#shared/model/code';
import { archivedFiles } from '#shared/node/archive';
import { shardKeys } from '#shared/node/shard-keys';
import { warningsBeforeRunning } from '#shared/plan/design-warnings';
import { InputError } from '#shared/util/errors';
import { Repository } from '../../test/support/repository.ts';
import { hasGit } from '../../test/support/tools.ts';
import { Workspace } from '../../test/support/workspace.ts';
import { loadStudy } from './load.ts';

const PLAIN = 'metric: loss\ncommand: sh train.sh {seed}\n';
const AGAINST_MAIN = `${PLAIN}systems: { baseline: { git: main }, idea: {} }\n`;
const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

const load = (workspace, study, ...assignments) =>
  loadStudy(workspace.write({ 'study.yaml': study }).path('study.yaml'), assignments);

async function refusal(...args) {
  const error = await load(...args).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

async function contents({ study, archives }, system) {
  const { read } = archives.find(({ id }) => id === study.systems[system].code.project.snapshot);
  const files = {};
  for await (const { path, content } of archivedFiles(read())) {
    files[path] = '';
    for await (const chunk of content) files[path] += chunk;
  }
  return files;
}

describe.skipIf(!hasGit)('in a repository', () => {
  it('ships what git lists', async () => {
    const repository = new Repository({
      '.gitignore': 'data/\n*.pt',
      'lib/.gitignore': '!data/',
      '.pairgridignore': 'notes.md\n!kept.pt',
      ...empty('train.sh', 'lib/data/a.py', 'configs/wandb/on.yaml', 'sample.log', '.env', 'notes.md'),
    });
    repository.write({
      '../excludes': 'mine.txt',
      ...empty('src/data/dataset.py', 'src/data/big.bin', 'kept.pt'),
    });
    repository.write(empty('mine.txt', 'new.py', 'configs/wandb/off.yaml', 'nohup.out', 'wandb/debug.log'));
    repository.git('add', '-f', 'src/data/dataset.py');
    repository.git('config', 'core.excludesFile', repository.path('../excludes'));
    const { snapshots, notes } = await load(repository, PLAIN);
    expect(snapshots[0].files.join(' ')).toBe(
      'configs/wandb/off.yaml configs/wandb/on.yaml kept.pt lib/data/a.py new.py sample.log src/data/dataset.py train.sh',
    );
    expect(notes.join()).toContain('untracked logs: nohup.out, wandb');
  });

  it('ships a study in an ignored folder whole', async () => {
    const repository = new Repository({ '.gitignore': 'tmp/' }).write({
      'tmp/train.sh': '',
      'tmp/s.yaml': PLAIN,
    });
    expect((await loadStudy(repository.path('tmp/s.yaml'), [])).snapshots[0].files).toEqual(['train.sh']);
  });

  it('runs a commit from a subfolder, with shared data, and writes nothing to the repository', async () => {
    const repository = new Repository({
      '.gitattributes': '* text=auto',
      'a/train.sh': 'old\n',
      'a/gone': 'x\n',
      'a/data/n': '1',
      top: '',
    });
    repository.write({
      'a/train.sh': 'new hunter2\n',
      'a/b.bin': '\0',
      'a/data/n': '2',
      'a/s.yaml': `${AGAINST_MAIN}data: [data]\nsecrets: [TOKEN]`,
    });
    rmSync(repository.path('a/gone'));
    const state = () => [
      readdirSync(repository.folder, { recursive: true }),
      readFileSync(repository.path('.git/index')),
    ];
    const before = state();
    vi.stubEnv('TOKEN', 'hunter2');
    const loaded = await loadStudy(repository.path('a/s.yaml'), []).finally(vi.unstubAllEnvs);
    expect(state()).toEqual(before);
    expect(await contents(loaded, 0)).toEqual({ gone: 'x\n', 'train.sh': 'old\n' });
    const [baseline, idea] = loaded.study.systems;
    const commit = repository.git('rev-parse', 'main');
    expect(baseline.source).toEqual({ ref: 'main', commit, dirty: false });
    expect(baseline.code.project.data).toEqual(idea.code.project.data);
    expect(idea.source).toMatchObject({
      commit,
      dirty: true,
      diff: { added: 1, removed: 2, truncated: false },
    });
    expect(idea.source.diff.files).toEqual([
      { path: 'b.bin', status: 'added', added: null, removed: null },
      { path: 'gone', status: 'removed', added: 0, removed: 1 },
      { path: 'train.sh', status: 'modified', added: 1, removed: 1 },
    ]);
    expect(idea.source.diff.patch).toContain('--- a/train.sh\n+++ b/train.sh\n@@ -1 +1 @@\n-old\n+new ***\n');
  });

  it.each([
    ['as git comes', []],
    ['with autocrlf', ['core.autocrlf', 'true']],
    ['where modes are not tracked', ['core.fileMode', 'false']],
  ])("makes yesterday's idea today's baseline, %s", async (_, setting) => {
    for (const code of ['', "code: ['**/*.sh', lib, out, link]"]) {
      const repository = new Repository({
        'train.sh': 'a\n',
        '.gitignore': '*.pt',
        '.gitattributes': '*.txt text',
      });
      if (setting.length > 0) repository.git('config', ...setting);
      repository.write({
        'train.sh': 'b\r\n',
        'lib/é t.txt': 'a\r\n',
        'out/.gitignore': '*\n!.gitignore',
        target: 't',
        ...empty('ckpt/a.pt', 'lib/__pycache__/a'),
      });
      chmodSync(repository.path('train.sh'), 0o755);
      mkdirSync(repository.path('lib/empty'));
      symlinkSync('target', repository.path('link'));
      const yesterday = (await load(repository, AGAINST_MAIN + code)).study;
      const today = (await load(repository.commit().write({ 'train.sh': 'c\n' }), AGAINST_MAIN + code)).study;
      expect(shardKeys(today)('baseline', {}, 0)).toBe(shardKeys(yesterday)('idea', {}, 0));
      expect(shardKeys(today)('idea', {}, 0)).not.toBe(shardKeys(yesterday)('idea', {}, 0));
    }
  });

  it("ships a submodule's files at each side's commit", async () => {
    const library = new Repository({ 'lib.py': 'one', '.gitignore': '*.o' });
    const repository = new Repository({ 'train.sh': '', '.gitignore': '*.py' });
    repository.git('submodule', 'add', library.folder, 'vendor/lib');
    repository.commit().write({ 'vendor/lib/lib.py': 'two', 'vendor/lib/a.o': '' });
    const loaded = await load(repository, AGAINST_MAIN);
    expect((await contents(loaded, 0))['vendor/lib/lib.py']).toBe('one');
    expect(loaded.study.systems[1].source).toMatchObject({
      dirty: true,
      diff: { files: [{ path: 'vendor/lib/lib.py' }] },
    });

    repository.git('submodule', 'deinit', '-f', 'vendor/lib');
    const emptied = await load(repository, AGAINST_MAIN);
    expect(emptied.snapshots[0].id).toBe(loaded.snapshots[0].id);
    expect(emptied.notes.join()).toContain('vendor/lib, a submodule that is not checked out');
    rmSync(repository.path('.git/modules'), { recursive: true });
    expect(await refusal(repository, AGAINST_MAIN)).toContain('git submodule update --init');
    await load(repository, `${AGAINST_MAIN}code: ['*.sh']`);
  });

  it('ships the content of an LFS pointer, or refuses', async () => {
    const id = createHash('sha256').update('weights').digest('hex');
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 7\n`;
    const repository = new Repository({
      'train.sh': '',
      'w/a.pt': pointer,
      '.gitattributes': '*.pt filter=lfs -text',
    });
    expect(await refusal(repository, AGAINST_MAIN)).toMatch(
      /w\/a.pt in main is a Git LFS pointer.*git lfs fetch/,
    );
    expect(await refusal(repository, PLAIN)).toContain('git lfs pull');
    expect(await refusal(repository, `${PLAIN}data: [w]`)).toContain('git lfs pull');
    repository.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: 'weights' });
    const loaded = await load(repository, AGAINST_MAIN);
    expect(loaded.snapshots).toHaveLength(1);
    expect((await contents(loaded, 0))['w/a.pt']).toBe('weights');
    expect(warningsBeforeRunning(loaded.study)).toMatchObject([{ code: 'identical_systems' }]);
  });

  it('gives each setup packages of its own, and takes a tag for what it is written as', async () => {
    const repository = new Repository({ 'train.sh': '' });
    repository.git('tag', '1.10');
    const { study } = await load(
      repository,
      `${AGAINST_MAIN}setup: make`,
      'systems.baseline.git=1.10',
      'systems.idea.setup=make new',
    );
    expect(study.systems.map(({ code }) => code.project)).toMatchObject([
      { setup: ['make'], ownPackages: true },
      { setup: ['make', 'new'], ownPackages: true },
    ]);
  });

  it('says when a function might do without its name', async () => {
    const study = AGAINST_MAIN.replace(/command.*/, 'python: train.py:run');
    const repository = new Repository({ 'train.py': '' });
    expect((await load(repository, study)).notes.join()).toContain('uses_system: false');
    expect((await load(repository, study, 'uses_system=true')).notes.join()).not.toContain('uses_system');
  });

  it.each([
    ['systems.baseline.git=mian', 'no branch, tag or commit of this repository. Did you mean "main"?'],
    ['systems.baseline.git=--all', 'no branch, tag or commit'],
    ['command=python new.py', 'names new.py, which main does not have'],
    ['command=torchrun --standalone new.py', 'names new.py, which main does not have'],
    ['git=main', 'belongs to a system'],
  ])('refuses %s', async (assignment, message) => {
    const repository = new Repository({ 'train.sh': '' }).write({ 'new.py': '' });
    expect(await refusal(repository, AGAINST_MAIN, assignment)).toContain(message);
  });
});

const folder = () =>
  new Workspace().write(
    empty('train.sh', 'README.md', 'a[1].txt', 'src/m.py', 'src/old/m.py', 'src/c.yaml', 'rows/a'),
  );

it.each([
  ["'**/*.py'", 'src/m.py src/old/m.py'],
  ['./src/, "!src/old"', 'src/c.yaml src/m.py'],
  ["'src/*.{py,yaml}', 'a[1].txt'", 'a[1].txt src/c.yaml src/m.py'],
  ["., '!**/*.py', '!*.*', train.sh", 'rows/a src/c.yaml'],
])('ships only what code lists: %s', async (patterns, files) => {
  const { snapshots } = await load(folder(), `${PLAIN}code: [train.sh, ${patterns}]`);
  expect(snapshots[0].files.join(' ')).toBe(`${files} train.sh`);
});

it.each([
  [[], false],
  [['code=[.]'], true],
  [['code=[.]', 'uses_system=true'], false],
  [['code=[.]', 'command=sh train.sh {system}'], false],
  [['code=[.]', "command=sh -c 'echo $PAIRGRID_SYSTEM'"], false],
  [['code=[.]', 'env.NAME_FROM=PAIRGRID_SYSTEM'], false],
  [['code=[src]', 'systems={ a: { python: src/m.py:run }, b: { python: src/m.py:run } }'], false],
  [['uses_system="no"', 'tasks=[a, b]'], true],
])('with %j, hides the name: %s', async (assignments, hidden) => {
  const { study } = await load(folder(), PLAIN, ...assignments);
  expect(study.systems.map(({ runsAs }) => runsAs === NAMELESS)).not.toContain(!hidden);
});

it('keeps the name for a shipped file that reads it', async () => {
  const workspace = folder().write({ 'src/m.py': `${' '.repeat(65_530)}PAIRGRID_SYSTEM` });
  expect((await load(workspace, `${PLAIN}code: [.]`)).study.systems[0].runsAs).toBeUndefined();
  expect((await load(workspace, `${PLAIN}code: [train.sh]`)).study.systems[0].runsAs).toBe(NAMELESS);
});

it('reads what surrounds a run', async () => {
  const workspace = folder();
  const { study, snapshots } = await load(
    workspace,
    `metric: loss
command: [python, m.py, '{output}', '{checkpoint}', ${workspace.path('rows/a')}]
cwd: ./src/
env: { A: 1.10, B: True, C: x }
systems: { baseline: {}, idea: { env: { C: y } } }
secrets: TOKEN
inputs: [rows, ~/sets/]
artifacts: [out/*.pt]`,
  );
  expect(study.systems[1].code.project).toMatchObject({
    cwd: 'src',
    env: { A: '1.10', B: 'True', C: 'y' },
    inputs: [workspace.path('rows'), '~/sets'],
  });
  expect(study).toMatchObject({ secrets: ['TOKEN'], artifacts: { paths: ['out/*.pt'], keep: 'paired' } });
  expect(snapshots[0].files).not.toContain('rows/a');
});

it("ships another tool's config that has some of our keys", async () => {
  const workspace = folder().write({ 'rl.yaml': 'track: true\nenv: CartPole-v1' });
  expect((await load(workspace, PLAIN)).snapshots[0].files).toContain('rl.yaml');
});

it.each([
  [
    'systems: { baseline: { git: main }, idea: {} }',
    hasGit ? 'needs a git repository' : 'git is not installed',
  ],
  ['code: [src]', '"code" leaves out train.sh, which "command" needs'],
  ['code: [src]\nsetup: make', '"code" leaves out train.sh'],
  ['code: [train.sh]\nsetup: python -m src.m', 'leaves out src/m.py, which "setup" needs'],
  ['code: [train.sh, scr]', 'matches no shipped file of any system. Mend or remove it. Did you mean "src"?'],
  ["code: [train.sh, '*.py']", "write '**/*.py'"],
  ['code: [train.sh, **/*.py]', ":3: YAML takes **/*.py for an alias. Put it in quotes: '**/*.py'"],
  ['code: []', 'lists nothing to ship'],
  ['code: [../lib]', "not inside the study's folder"],
  ['cwd: nowhere', 'no folder of the files shipped'],
  ['cwd: ..', "not inside the study's folder"],
  ['env: { PATH: "bin:$PATH" }', 'no shell fills that in'],
  ['env: { A: }', 'Write an empty value as ""'],
  ['env: { CUDA_VISIBLE_DEVICES: 1 }', 'resources'],
  ['env: { A: b }\nsecrets: [A]', 'is under "secrets" too'],
  ['secrets: [A=b]', '"secrets[0]" is not a variable\'s name'],
  ['inputs: [$DATA]', 'no shell fills that in'],
  ['inputs: [.]', 'holds the study itself'],
  ['artifacts: [/tmp/a]', 'not inside the working folder'],
  ['artifacts: { paths: [a], keep: best }', 'paired or all'],
  ['systems: { a: { code: [src] }, b: {} }', 'Move it to the top level'],
  [
    'uses_system: false\nsystems: { a: { command: "x {system}" }, b: {} }',
    'is false, but the command of a has {system}',
  ],
])('refuses %j', async (lines, message) => {
  expect(await refusal(folder(), PLAIN + lines)).toContain(message);
});

it('reads quoted numbers and no-break spaces as they were meant', async () => {
  const plain = `${PLAIN}name: a\u00a0b
seeds: 8
tuning_seeds: [50, 51]
margin: 0.1
isolate: true
reduce: { loss: { mean_last: 3 } }
resources: { gpus: 1 }
grid:
  lr: { log: [1e-3, 1e-1], n: 3 }
signature:
  - metric: m
    expect: 0.5
    tolerance: 0.1`;
  const read = async (text) => ({ ...(await load(folder(), text)).study, about: null });
  const expected = await read(plain);
  expect(expected.name).toBe('a\u00a0b');
  expect(await read(plain.replace(/\d[\d.e-]*|true/g, '"$&"'))).toEqual(expected);
  expect(await read(plain.replaceAll(' ', '\u00a0'))).toEqual(expected);
  expect(await read(plain.replaceAll(':', '\u00a0:'))).toEqual(expected);
});
