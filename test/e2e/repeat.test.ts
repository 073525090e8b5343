// One shard, run by itself.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { GatedStudy } from '../support/gated-study.ts';
import { descendantsOf, stillAlive, Workspace } from '../support/workspace.ts';

it('gives the very metrics that a track gave in run', async () => {
  const space = new Workspace();
  const study = ['bloch_gauge_pde', '--set=grid.epochs=1', '--set=grid.lr=0.003', '--set=seeds=2'];
  const { runs } = await space.json(['run', ...study]);
  const { system, config, seed, metrics, device_class } = runs.findLast((run) => run.seed === 1);
  expect(await space.json(['repeat', ...study, '--system', system, '--seed=1'])).toMatchObject({
    system,
    config,
    seed,
    metrics,
    device_class,
  });
});

it("runs a command with its data and setup, shows its output, and keeps only what it's asked to", async () => {
  const space = new Workspace().write({
    'study.yaml':
      'command: sh train.sh {lr} {seed}\nmetric: loss\ngrid: { lr: [1, 2] }\ndata: [./data]\nsetup: cp data/n made\n',
    'data/n': '7',
    'train.sh': `printf '\\033[31mred\\033[0m\\n'; echo "loss=$1.$2$(cat made)"; echo kept > "$PAIRGRID_OUTPUT/note"; [ $2 != 9 ]`,
  });
  const repeat = (seed) =>
    space.run(['repeat', 'study.yaml', '--system=idea', `--seed=${seed}`, '--config=lr=2', '--out=../kept']);
  expect(await repeat(5)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('\nred\nloss=2.57\n'),
    stdout: expect.stringMatching(/loss +2\.57\n/),
  });
  expect(space.read('../kept/note')).toBe('kept\n');
  expect(await repeat(9)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('The shard failed'),
  });
  expect(readdirSync(join(space.home, 'repeats'))).toEqual([]);
  expect(existsSync(space.path('pairgrid-results'))).toBe(false);
});

it('leaves no process behind when it is interrupted', async () => {
  const study = new GatedStudy({ prologue: 'echo begun' });
  const repeat = study.start(['repeat', 'study.json', '--system=idea', '--seed=0']);
  await repeat.says('begun');
  const family = descendantsOf(repeat.pid);
  repeat.kill('SIGINT');
  expect((await repeat.ended).status).toBe(130);
  await expect.poll(() => stillAlive(family)).toEqual([]);
});
