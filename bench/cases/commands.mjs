// The commands that people type most.
import { inTurn, judge, timed } from '../support/measure.mjs';
import { pairgrid, withPool } from '../support/pool.mjs';

export const commands = (repeats) =>
  withPool(async (pool) => {
    await pool.startAgents(2, []);
    const command = (word) => async () => 1000 * (await pairgrid(pool.home, [word])).seconds;
    const ms = await inTurn(`Commands, ${7 * repeats} times each`, 'ms', 7 * repeats, {
      'node, with nothing to do': async () => 1000 * (await timed(process.execPath, ['--eval', ''])).seconds,
      'pairgrid --help': command('--help'),
      'pairgrid status': command('status'),
    });
    judge('--help', ms['pairgrid --help'], ' ms', { most: 150 });
    judge('status', ms['pairgrid status'], ' ms', { most: 300 });
  });
