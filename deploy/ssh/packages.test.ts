import { expect, it } from 'vitest';
import { packageRoot } from '#shared/node/installation';
import { Workspace } from '../../test/support/workspace.ts';
import { packagesFor } from './packages.ts';

const LINUX = { os: 'linux', cpu: 'x64', libc: 'gnu' };

it.each([
  [LINUX, ['@esbuild/linux-x64', '@libsql/linux-x64-gnu']],
  [{ os: 'linux', cpu: 'arm64', libc: 'musl' }, ['@esbuild/linux-arm64', '@libsql/linux-arm64-musl']],
  [{ os: 'darwin', cpu: 'arm64' }, ['@esbuild/darwin-arm64', '@libsql/darwin-arm64']],
])('takes the native packages of %o, and no tool of development', (platform, native) => {
  const names = packagesFor(packageRoot, platform).map(({ name }) => name);
  expect(names.filter((name) => /^@(esbuild|libsql)\/|vitest|typescript/.test(name)).sort()).toEqual(native);
});

it('finds packages that were installed beside it, and keeps two versions of one apart', () => {
  const manifest = (version, ...needs) =>
    JSON.stringify({ version, dependencies: Object.fromEntries(needs.map((name) => [name, '*'])) });
  const project = new Workspace().write({
    'node_modules/pairgrid/package.json': manifest('1', 'a', 'b'),
    'node_modules/a/package.json': manifest('1', 'b'),
    'node_modules/a/node_modules/b/package.json': manifest('2', 'a'),
    'node_modules/b/package.json': manifest('1'),
  });
  expect(
    packagesFor(project.path('node_modules/pairgrid'), LINUX).map(
      ({ place, version }) => `${place}@${version}`,
    ),
  ).toEqual(['.@1', 'node_modules/a@1', 'node_modules/b@1', 'node_modules/a/node_modules/b@2']);
});
