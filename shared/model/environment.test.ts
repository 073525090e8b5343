import { expect, it } from 'vitest';
import { scriptCode } from '../../test/support/studies.ts';
import { enteredBy, environmentKeyOf, namedProgram, pythonSettings } from './environment.ts';

const command = (line) => ({ ...scriptCode(), words: line.split(' ') });

it.each([
  ['python train.py /data/python3/x', undefined, [], undefined],
  ['A=1 /opt/env/bin/torchrun train.py', '/opt/env/bin/torchrun', [], undefined],
  ['/usr/bin/time /opt/env/bin/python3.11 train.py', '/opt/env/bin/python3.11', [], undefined],
  [
    'A=1 PYTHONPATH=/libs python train.py PYTHONHOME=x --activate',
    undefined,
    ['PYTHONPATH=/libs'],
    undefined,
  ],
  ['conda run -n lab python train.py', undefined, [], 'conda run'],
])('sees where "%s" finds its packages', (line, program, settings, tool) => {
  const code = command(line);
  expect([namedProgram(code), pythonSettings(code), enteredBy(code)]).toEqual([program, settings, tool]);
});

it('looks once for two snapshots, unless they have setups', () => {
  const keys = (project) =>
    ['a', 'b'].map((digit) => environmentKeyOf(scriptCode({ ...project, snapshot: digit.repeat(64) })));
  expect([new Set(keys({})).size, new Set(keys({ setup: ['make'] })).size]).toEqual([1, 2]);
});
