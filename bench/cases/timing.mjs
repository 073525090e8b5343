// Claims about time on a machine whose load drifts: how often two scripts of equal cost are called different.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { inFolder } from '../support/measure.mjs';
import { pairgrid } from '../support/pool.mjs';

const STUDIES_PER_REPEAT = 40;

/** It is busy for a share of each 20 ms that rises from none to all over 7 s, and then starts again. */
const LOAD = `const idle = new Int32Array(new SharedArrayBuffer(4));
for (;;) {
  const busyMs = (20 * (Date.now() % 7000)) / 7000;
  for (const end = performance.now() + busyMs; performance.now() < end; );
  Atomics.wait(idle, 0, 0, 20 - busyMs);
}`;

const SCRIPT = 'i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done; echo "loops=$i"\n';

/** The share of studies that find a difference, where the idea does `factor` times the baseline's work. */
const shareCalledDifferent = (studies, factor) =>
  inFolder(async (home) => {
    const systems = { baseline: { grid: { loops: 30_000 } }, idea: { grid: { loops: 30_000 * factor } } };
    const study = {
      command: 'sh work.sh {loops} {system} {seed}',
      code: ['work.sh'],
      metric: 'seconds',
      systems,
    };
    writeFileSync(join(home, 'work.sh'), SCRIPT);
    writeFileSync(join(home, 'study.json'), JSON.stringify(study));
    let different = 0;
    for (let index = 0; index < studies; index++) {
      const { stdout } = await pairgrid(home, [
        'run',
        join(home, 'study.json'),
        '--json',
        '--out',
        join(home, 'out'),
      ]);
      if (['helps', 'harms'].includes(JSON.parse(stdout).practical_verdict)) different++;
    }
    return `${different} of ${studies}`;
  });

export async function timing(repeats) {
  const loads = Array.from({ length: availableParallelism() }, () =>
    spawn(process.execPath, ['--eval', LOAD]),
  );
  try {
    console.log('\nStudies of 8 pairs on `seconds` that find a difference, under a load that drifts');
    console.log(`  Equal work: ${await shareCalledDifferent(STUDIES_PER_REPEAT * repeats, 1)}`);
    console.log(`  Twice the work: ${await shareCalledDifferent(10, 2)}`);
  } finally {
    for (const load of loads) load.kill();
  }
}
