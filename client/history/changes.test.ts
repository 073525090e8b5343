import { pack } from 'tar-stream';
import { expect, it } from 'vitest';
import { changesSince } from './changes.ts';
import { outlookLines } from './outlook.ts';

const ARCHIVES = {
  old: { 'same.py': 'a', 'model.py': 'b', 'gone.py': 'c' },
  new: { 'same.py': 'a', 'model.py': 'B', 'added.py': 'd' },
};

function read(id) {
  const archive = pack();
  for (const [name, text] of Object.entries(ARCHIVES[id])) archive.entry({ name }, text);
  archive.finalize();
  return archive;
}

const system = (name, project, words = ['train']) => ({
  name,
  code: { kind: 'command', words, reading: {}, project: { snapshot: 'old', data: [], ...project } },
});

it('names what changed for each system, by content', async () => {
  const earlier = { systems: ['baseline', 'idea', 'other'].map((name) => system(name)) };
  const systems = [
    system('baseline'),
    system('idea', { snapshot: 'new' }),
    system('other', { env: { A: '1' }, data: [{ path: 'rows', archive: 'x' }] }, ['test']),
    system('added'),
  ];
  const changes = await changesSince(earlier, { systems }, read);
  const forecast = { shards: 32, cached: 8, set_aside: 4, seconds: null };
  expect(outlookLines({ forecast, since: { id: 'abc', changes } })).toEqual([
    '8 of 32 shards cached. 4 set aside, because the environment has changed.',
    'Changed since the last run (abc), for idea: model.py, added.py, gone.py (removed)',
    'Changed since the last run (abc), for other: "command", "env", the data rows',
  ]);
});
