// The five reference studies, against the same as one PyTorch script.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder, inTurn, judge } from '../support/measure.mjs';
import { runPeer } from '../support/peers.mjs';
import { pairgrid } from '../support/pool.mjs';
import { TENSORFLOW_HOME } from '../support/tensorflow.mjs';

const SMALL = [
  'stochastic_expectation',
  'quadratic_context_multitoken',
  'bloch_gauge_pde',
  'kpz_field_forecast',
];
const SHARDS = 40;

/** A command for each study, in a home that has run none. */
const ours = (tracks, backend) => () =>
  inFolder(async (home) => {
    if (backend === 'tensorflow') cpSync(TENSORFLOW_HOME, home, { recursive: true, verbatimSymlinks: true });
    let total = 0;
    for (const track of tracks) {
      const { seconds, stdout } = await pairgrid(home, [
        'run',
        track,
        '--backend',
        backend,
        '--json',
        '--out',
        join(home, track),
      ]);
      assert.equal(JSON.parse(stdout).runs.filter(({ cached }) => !cached).length, SHARDS);
      total += seconds;
    }
    return total;
  });

/** One command for all of them, so that PyTorch is imported once. */
const script = (tracks, variables) => async () => {
  const { commandSeconds, results } = await runPeer('work/studies.py', tracks, variables);
  assert.equal(results, SHARDS * tracks.length);
  return commandSeconds;
};

async function compare(title, tracks, repeats) {
  const { wasm, tensorflow, ...scripts } = await inTurn(title, 's', repeats, {
    wasm: ours(tracks, 'wasm'),
    tensorflow: ours(tracks, 'tensorflow'),
    'One script': script(tracks),
    'One script, on one thread': script(tracks, { OMP_NUM_THREADS: '1' }),
  });
  return { wasm, tensorflow, script: Math.min(...Object.values(scripts)) };
}

export async function studies(repeats) {
  const small = await compare('The four studies without a transformer, by backend', SMALL, repeats);
  judge('wasm against the faster script', small.script / small.wasm, '×', { least: 1 });
  const sequence = await compare('sequence, by backend', ['sequence'], repeats);
  judge("wasm's time over the faster script's", sequence.wasm / sequence.script, '×', { most: 3 });
  const importing = await inTurn('What the script pays twice above', 's', repeats, {
    'Its start': script([]),
  });
  const all = small.script + sequence.script - importing['Its start'];
  judge('tensorflow against one script of all five', all / (small.tensorflow + sequence.tensorflow), '×', {
    least: 1.5,
  });
}
