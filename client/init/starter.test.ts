import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '#shared/node/installation';
import { Repository } from '../../test/support/repository.ts';
import { hasGit } from '../../test/support/tools.ts';
import { Workspace } from '../../test/support/workspace.ts';
import { loadStudy } from '../study-file/load.ts';
import { writeStarter } from './starter.ts';

it('writes a study for the obvious script without running it, and replaces one only when forced', async () => {
  const workspace = new Workspace().write({ 'train.py': 'open("ran", "w")', 'model.py': '' });
  const first = await workspace.run(['init']);
  expect(first.stdout).toMatch(
    /Wrote study.yaml for train.py.*no seed flag.*pairgrid run study.yaml --dry-run/s,
  );
  expect(workspace.read('study.yaml').split('\n')[0]).toBe(
    `# yaml-language-server: $schema=${pathToFileURL(join(packageRoot, 'study.schema.json'))}`,
  );
  expect(existsSync(workspace.path('ran'))).toBe(false);

  workspace.write({ 'study.yaml': 'mine' });
  expect(await workspace.run(['init'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(workspace.read('study.yaml')).toBe('mine');
  await workspace.json(['init', '--force']);
  expect(parse(workspace.read('study.yaml')).command).toBe('python train.py');
});

it("gives the script's path from the study's folder", async () => {
  const workspace = new Workspace().write({ 'my src/fit.py': '' });
  expect(await workspace.json(['init', 'my src/fit.py'])).toMatchObject({
    command: 'python fit.py',
    next: "pairgrid run 'my src/study.yaml' --dry-run",
  });
  await workspace.json(['init', 'my src', '--out', 'top.yaml']);
  expect(parse(workspace.read('top.yaml')).command).toBe("python 'my src/fit.py'");
});

it.each([
  [[], 'several scripts in this folder: a.py, b.sh'],
  [['docs'], 'no script in docs'],
  [['c.py'], 'Cannot find c.py'],
  [['docs/notes.txt'], 'Cannot tell how to run'],
  [['a.py', '--out', 'docs/s.yaml'], 'does not contain a.py'],
  [['a.py', '--out', 'none/s.yaml'], 'its folder does not exist'],
  [['a.py', '--out', 'a.py', '--force'], 'must name a .yaml file'],
])('refuses %j', async (args, cause) => {
  const workspace = new Workspace().write({ 'a.py': '', 'b.sh': '', 'docs/notes.txt': '' });
  expect(await workspace.run(['init', ...args])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

it.skipIf(!hasGit)('drafts the default branch against the working tree, once its code has changed', () => {
  const repository = new Repository(
    { 'train.py': 'import model', 'model.py': 'a', 'README.md': '' },
    'stable',
  );
  const draft = () => parse(readFileSync(writeStarter(repository.folder, { force: true }).study, 'utf8'));
  repository.write({ 'README.md': 'notes' });
  expect(draft().systems).toBeUndefined();
  repository.write({ 'model.py': 'b' });
  const expected = { code: ['**/*.py'], systems: { baseline: { git: 'stable' }, idea: {} } };
  expect(draft()).toMatchObject(expected);
  repository.git('checkout', '-b', 'wider');
  repository.commit();
  expect(draft()).toMatchObject(expected);
});

it.each([
  [
    'from src.utils import a\nmain(config_path="../configs")\nroot(".project-root")',
    'python src/train.py',
    null,
  ],
  ['open("../configs/a.yaml")', 'python train.py', 'src'],
])('puts the study above a script that needs more than its folder: %j', async (script, command, cwd) => {
  const workspace = new Workspace().write({
    'src/train.py': script,
    'src/utils.py': '',
    'configs/a.yaml': '',
    '.project-root': '',
  });
  const draft = await workspace.json(['init', 'src/train.py']);
  expect(draft).toMatchObject({ study: 'study.yaml', command, cwd });
  expect((await loadStudy(workspace.path('study.yaml'), [])).snapshots[0].files).toEqual(
    expect.arrayContaining(['configs/a.yaml', ...(cwd ? [] : ['.project-root'])]),
  );
});

it('drafts the ignored data that the code names, and only names what may be an output', () => {
  const workspace = new Workspace().write({
    '.gitignore': '*.bin\n*.pt',
    'train.py': 'open(join("data", name, "train.bin"))\nsave("out/last.pt")',
    'data/a/train.bin': '',
    'out/last.pt': '',
    'unused.pt': '',
  });
  const { draft } = writeStarter(workspace.folder, {});
  expect(parse(workspace.read('study.yaml')).data).toEqual(['data/a/train.bin']);
  expect(draft.todo.join()).toContain('cannot ship: out/last.pt. ');
});
