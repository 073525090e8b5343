import { symlinkSync, truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MiB } from '#shared/model/limits';
import { Workspace } from '../../test/support/workspace.ts';
import { isStudyFile } from '../study-file/recognise.ts';
import { checkBytes } from './size.ts';
import { takeSnapshot } from './snapshot.ts';

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));
const pathsOf = (folder) =>
  takeSnapshot(folder, { excluded: [], isStudyFile }).entries.map(({ path }) => path);

it('never holds git, environments, secrets, results or studies', () => {
  const workspace = new Workspace().write({
    ...empty(
      'train.py',
      '.git/HEAD',
      'node_modules/a',
      'py/pyvenv.cfg',
      'conda/conda-meta/a',
      '__pycache__/a.pyc',
    ),
    ...empty('.env', '.env.local', 'env/cartpole.py', 'env/prod.env', 'nohup.out', '.train.py.swp'),
    ...empty(
      'pairgrid-results/a/report.md',
      'old/1/runs.csv',
      'old/1/bench_report.json',
      'old/1/shards/a',
      'report.md',
    ),
    'saved.json': '{\n  "report_version": 1,',
    'other.yaml': 'command: x\nmetric: loss',
    'sweep.yaml': 'command: x\nmetric: loss\nmethod: bayes',
  });
  expect(pathsOf(workspace.folder)).toEqual([
    'env',
    'env/cartpole.py',
    'report.md',
    'sweep.yaml',
    'train.py',
  ]);
});

it("follows git's rules from the repository's root down, even where git cannot be asked", () => {
  const workspace = new Workspace().write({
    '.git/info/exclude': 'private.txt',
    '.gitignore': '*.pt\r\n/top.txt\r\nscratch/\r\n',
    'study/.gitignore': '!keep.pt\ncache/',
    'study/.pairgridignore': '*.md',
    ...empty(
      'study/a.pt',
      'study/keep.pt',
      'study/top.txt',
      'study/cache/a',
      'study/private.txt',
      'study/README.md',
      'scratch/s/a.py',
    ),
  });
  const { entries, leftOut } = takeSnapshot(workspace.path('study'), { excluded: [], isStudyFile });
  expect(entries.map(({ path }) => path)).toEqual(['keep.pt', 'top.txt']);
  expect(leftOut).toEqual(['README.md', 'a.pt', 'cache', 'private.txt']);
  expect(pathsOf(workspace.path('scratch/s'))).toEqual(['a.py']);
});

it('follows a link inside the folder, and none that leads outside, to a secret or in a circle', () => {
  const workspace = new Workspace().write(empty('study/a.py', 'study/.env', 'outside.txt'));
  const links = { b: 'a.py', c: '../outside.txt', d: '.env', e: '.', f: 'nowhere' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, workspace.path('study', name));
  expect(pathsOf(workspace.path('study'))).toEqual(['a.py', 'b']);
  expect(takeSnapshot(workspace.path('study'), { excluded: [], isStudyFile }).outsideLinks).toEqual(['c']);
});

it('refuses more than 200 MiB, and lists the largest paths', () => {
  const workspace = new Workspace().write(empty('train.py', 'ckpt/a.pt', 'ckpt/b.pt', 'big.bin'));
  truncateSync(workspace.path('ckpt/b.pt'), 150 * MiB);
  truncateSync(workspace.path('big.bin'), 51 * MiB);
  const { entries } = takeSnapshot(workspace.folder, { excluded: [], isStudyFile });
  expect(() => checkBytes(workspace.folder, entries)).toThrow(
    /limit of 200 MiB.*\n +150 MiB {2}ckpt\/ \(2 files; the largest is ckpt\/b.pt\)\n +51 MiB {2}big.bin\n.*\n.*"data:"/,
  );
});
