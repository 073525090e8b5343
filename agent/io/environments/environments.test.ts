import { cpSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, inject, it } from 'vitest';
import { scriptCode } from '../../../test/support/studies.ts';
import { Workspace } from '../../../test/support/workspace.ts';
import { Environments } from './environments.ts';
import { inputState } from './inputs.ts';

const python = inject('python');

describe.skipIf(!python)('packages', () => {
  function machine(files) {
    const space = new Workspace().write(files);
    const changes = [];
    const launch = { program: python.path, args: ['-S'], env: { PYTHONPATH: space.folder } };
    const environments = new Environments({ pythonOf: () => launch, onChange: () => changes.push(1) });
    return {
      space,
      changes,
      environments,
      look: async () => (await environments.inspect(scriptCode())).environment,
    };
  }

  it('are one environment on two machines, however their installers spelled and placed them', async () => {
    const one = machine({
      'My_Lib-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: My_Lib\nVersion: 1.0\n',
    });
    const other = machine({ 'my.lib-1.0-py3.8.egg-info': 'Name: my.lib\r\nVersion: 1.0\r\n' });
    expect(await one.look()).toMatchObject({ ...(await other.look()), packages: { 'my-lib': '1.0' } });
  });

  it('are noticed when they change, also from one commit to another of the same version', async () => {
    const { space, changes, environments, look } = machine({
      'lib-1.dist-info/METADATA': 'Name: lib\nVersion: 1\n',
    });
    const before = await look();
    expect([(await look()).id, changes.length, environments.generation]).toEqual([before.id, 0, 0]);
    space.write({
      'lib-1.dist-info/direct_url.json': '{"vcs_info": {"commit_id": "abc"}}',
      'lib-1.dist-info/METADATA': 'Name: lib\nVersion: 1\n',
    });
    expect([(await look()).packages, changes.length, environments.generation]).toEqual([
      { lib: '1 (abc)' },
      1,
      1,
    ]);
  });
});

describe('an input', () => {
  it('is known by its content while it is small, and by sizes and times once it is not', async () => {
    const space = new Workspace().write({ 'a/rows': '123', 'a/deep/more': '4' });
    symlinkSync('..', space.path('a/deep/loop'));
    symlinkSync('nowhere', space.path('a/broken'));
    cpSync(space.path('a'), space.path('b'), { recursive: true, verbatimSymlinks: true });
    utimesSync(space.path('b/rows'), 5, 5);
    const digests = (bytes) =>
      Promise.all(
        ['a', 'b'].map(
          async (name) => (await inputState(space.path(name), undefined, { hashedBytes: bytes })).digest,
        ),
      );
    expect([new Set(await digests()).size, new Set(await digests(0)).size]).toEqual([1, 2]);
    space.write({ 'b/rows': '124' });
    expect(new Set(await digests()).size).toBe(2);
  });

  it('that is missing is named', async () => {
    const environments = new Environments({ pythonOf: () => null, onChange() {} });
    expect(await environments.inspect(scriptCode({ inputs: ['/no/such/data'] }))).toEqual({
      lacks: '/no/such/data does not exist',
    });
  });
});
