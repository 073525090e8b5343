// An independent check of the kit: the benchmark's PyTorch models, from our data and weights, must give our losses.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { packageRoot } from '#shared/node/installation';
import { builtinTracks } from '#tracks/index';
import { lossAndGradient } from '#tracks/kit/training/evaluate';
import { hasPythonModules, python } from '../support/tools.ts';

const STEPS = 13;

async function firstEpoch(tf, track, system) {
  const { grid, configs } = track.systems[system];
  const config = { ...track.grid, ...grid, ...configs?.at(-1), lr: 0.003, epochs: 1 };
  const seen = { track: track.name, system, config, batches: [], losses: [] };
  async function replicaStep(model, weights, batch) {
    const step = await lossAndGradient(tf, model, weights, batch);
    seen.weights ??= [...weights];
    if (seen.batches.length < STEPS) seen.losses[seen.batches.push(batch) - 1] = step.loss;
    return step;
  }
  await track.run({ tf, system, config, seed: 0, progress() {}, replicaStep });
  return seen;
}

test.skipIf(!hasPythonModules('torch'))(
  'PyTorch gives the same losses for an epoch of every system',
  async () => {
    const tf = await loadWasm();
    const ours = [];
    for (const track of builtinTracks.values())
      for (const system of ['baseline', 'idea']) ours.push(await firstEpoch(tf, track, system));

    const replay = ['-B', join(packageRoot, 'bench/work/replay.py')];
    const theirs = JSON.parse(execFileSync(python.path, replay, { input: JSON.stringify(ours) }));

    expect(theirs.map((losses) => losses.length)).toEqual(Array(10).fill(STEPS));
    for (const [index, { track, system, losses }] of ours.entries()) {
      const worst = Math.max(...losses.map((loss, step) => Math.abs(loss / theirs[index][step] - 1)));
      expect(worst, `${track} ${system}`).toBeLessThan(1e-4);
    }
  },
);
