// Batched replicas, through the real command and the real TensorFlow binding.
import { expect, test } from 'vitest';
import { installedBackend } from '../support/backends.ts';
import { hasLibtensorflow } from '../support/tools.ts';
import { resultsOf, Workspace } from '../support/workspace.ts';

const withBackend = test.skipIf(!hasLibtensorflow);
const ON_TENSORFLOW = ['--backend', 'tensorflow', '--slots', '2'];

/** `inside` runs before training, with `shard` and `note(file)`, which appends a line beside the study's folder. */
function trackWith(inside, epochs = 3) {
  const workspace = new Workspace();
  return workspace.write({
    'track.ts': `import { appendFileSync, existsSync } from 'node:fs';
      import { defineTrack, drawSplits, mlp_tiny, train } from 'pairgrid';
      let running = 0;
      export default defineTrack({
        name: 'replicas', metric: 'mse', replicas: true, seeds: 6, tuning_seeds: 2, grid: { lr: [0.01, 0.03, 1e30] },
        async run(shard) {
          const root = ${JSON.stringify(workspace.root)};
          const note = (file, line = '') => appendFileSync(root + '/' + file, line + '\\n');
          let augment;
          running++;
          ${inside}
          const draw = (random) => ({ x: [random.normal(), random.normal()], y: [random.normal() + (shard.system === 'idea')] });
          const { examples } = drawSplits(shard.seed, { examples: 80 }, draw);
          const model = mlp_tiny({ inputs: 2, outputs: 1 });
          const trained = await train(shard, { model, examples, lr: shard.config.lr, epochs: ${epochs}, augment });
          note('at-once', running--);
          return { mse: await trained.mse(examples) };
        },
      });`,
  });
}

const mostAtOnce = (workspace) => Math.max(...workspace.lines('at-once').map(Number));

withBackend('a result is the same in a batch, beside diverged replicas, and alone', async () => {
  const { env } = await installedBackend('tensorflow');
  const [batched, alone] = [trackWith(''), trackWith('')];
  const report = await batched.json(['run', 'track.ts', ...ON_TENSORFLOW], env);
  const reference = await alone.json(['run', 'track.ts', ...ON_TENSORFLOW, '--set', 'timeout=1h'], env);
  expect([mostAtOnce(batched), mostAtOnce(alone)]).toEqual([6, 1]);
  expect(resultsOf(report)).toEqual(resultsOf(reference));
  expect(report.runs.map(({ diverged }) => diverged)).toEqual(
    report.runs.map(({ config }) => config.lr === 1e30),
  );
});

withBackend.each(['bloch_gauge_pde', 'sequence'])('so is one of %s', async (track) => {
  const { env } = await installedBackend('tensorflow');
  const workspace = new Workspace();
  const study = [track, '--set', 'grid.epochs=1', '--set', 'seeds=3', '--set', 'tuning_seeds=1'];
  const { runs } = await workspace.json(['run', ...study, ...ON_TENSORFLOW], env);
  const { system, seed, config, metrics } = runs.at(-1);
  const shard = ['--system', system, '--seed', String(seed), '--config', `lr=${config.lr}`];
  expect(
    (await workspace.json(['repeat', ...study, ...shard, '--backend', 'tensorflow'], env)).metrics,
  ).toEqual(metrics);
});

withBackend.each([
  ['throws', "throw new Error('once')", 1],
  ['kills its process', "process.kill(process.pid, 'SIGKILL')", undefined],
])('a replica that %s costs the others no result', async (_, fault, retried) => {
  const { env } = await installedBackend('tensorflow');
  const workspace = trackWith(
    `if (shard.seed === 1001 && shard.system === 'idea' && !existsSync(root + '/fault')) { note('fault'); ${fault}; }`,
  );
  const { runs } = await workspace.json(['run', 'track.ts', ...ON_TENSORFLOW], env);
  const again = runs.filter(({ attempts }) => attempts > 1);
  expect(runs).toHaveLength(24);
  expect(again.length).toBe(retried ?? 6);
});

withBackend('each replica of a stopped batch carries on from a checkpoint of its own', async () => {
  const { env } = await installedBackend('tensorflow');
  // Far more steps than run before the signal, on a machine of any speed: each waits until the test lets it go.
  const inside = `let batches = 0;
    augment = (batch) => {
      if (++batches === 4) note('training');
      if (batches > 4 && !existsSync(root + '/go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      return batch;
    };`;
  const [stopped, unbroken] = [trackWith(inside, 60), trackWith('', 60)];
  const command = ['run', 'track.ts', ...ON_TENSORFLOW, '--set', 'grid.lr=0.01', '--grace', '1m'];
  const startedAtMs = Date.now();
  const first = stopped.start(command, env);
  await expect.poll(() => stopped.lines('training').length).toBe(12);
  first.kill('SIGINT');
  expect((await first.ended).status).toBe(130);

  const report = await stopped.write({ '../go': '' }).json(command, env);
  const resumed = report.runs.filter((run) => run.resumed_from);
  expect(resumed).toHaveLength(12);
  // They shared one slot, so together they cannot have taken longer than the commands did.
  expect(resumed.reduce((sum, { seconds }) => sum + seconds, 0)).toBeLessThan(
    (Date.now() - startedAtMs) / 1000,
  );
  expect(resultsOf(report)).toEqual(resultsOf(await unbroken.json(command, env)));
});
