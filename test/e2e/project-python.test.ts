import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { python } from '../support/tools.ts';
import { Workspace } from '../support/workspace.ts';

it.skipIf(!python)("finds the project's .venv for --from in another folder", async () => {
  const workspace = new Workspace().write({
    'project/train.py': 'print("loss=1")',
    'project/study.yaml': 'command: python train.py\nmetric: loss\nseeds: 2',
  });
  const venv = workspace.path('project/.venv');
  execFileSync(python.path, ['-m', 'venv', '--without-pip', venv]);
  const first = await workspace.run(['run', 'project/study.yaml', '--json']);
  expect(first.stdout).not.toContain(workspace.path('project'));
  const [, id] = /Its id is (\w+)/.exec(first.stderr);
  const again = await workspace.run(['run', '--from', id]);
  expect(again).toMatchObject({ status: 0, stderr: expect.stringContaining(venv) });
});
