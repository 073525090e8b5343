import {
  appendFileSync,
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { pack } from 'tar-stream';
import { expect, it } from 'vitest';
import { Workspace } from '../../test/support/workspace.ts';
import { limits } from '../model/limits.ts';
import { listTree, packTree, unpackTree } from './archive.ts';
import { BlobStore, blobIdOf } from './blobs.ts';

const LONG = `${'deep/'.repeat(40)}é ${'x'.repeat(150)}.txt`;
const FILES = { 'a/run.sh': 'echo', [`a/${LONG}`]: 'long', 'a/@odd': 'at' };
const packed = async (root, path) => packTree(root, await listTree(root, path, 'follow'));

it('carries names, contents, empty folders and the executable bit, and makes links plain files', async () => {
  const workspace = new Workspace().write(FILES);
  chmodSync(workspace.path('a/run.sh'), 0o755);
  mkdirSync(workspace.path('a/empty'));
  mkdirSync(workspace.path('out'));
  symlinkSync('run.sh', workspace.path('a/soft'));
  symlinkSync('.', workspace.path('a/loop'));
  linkSync(workspace.path('a/run.sh'), workspace.path('a/hard'));
  await unpackTree(await packed(workspace.path('a'), ''), workspace.path('out'));
  expect(readdirSync(workspace.path('out')).sort()).toEqual([
    '@odd',
    'deep',
    'empty',
    'hard',
    'run.sh',
    'soft',
  ]);
  expect([LONG, 'hard', 'soft'].map((name) => workspace.read(`out/${name}`))).toEqual([
    'long',
    'echo',
    'echo',
  ]);
  expect(statSync(workspace.path('out/run.sh')).mode & 0o100).toBe(0o100);
});

it('has an id that depends on content alone', async () => {
  const [first, second] = [new Workspace().write(FILES), new Workspace().write(FILES)];
  const idOf = async (workspace) => blobIdOf(await packed(workspace.folder, 'a'));
  utimesSync(second.path('a/run.sh'), 1, 1);
  chmodSync(second.path('a/@odd'), 0o664);
  expect(await idOf(second)).toBe(await idOf(first));
  expect(await idOf(second.write({ 'a/run.sh': 'ecko' }))).not.toBe(await idOf(first));
});

it('carries an empty tree', async () => {
  const workspace = new Workspace();
  await unpackTree(await packed(workspace.folder, ''), workspace.folder);
  expect(readdirSync(workspace.folder)).toEqual([]);
});

it.each([
  ['a parent path', () => [{ name: '../escaped' }]],
  ['an absolute path', (outside) => [{ name: `${outside}/escaped` }]],
  [
    'a path through a link',
    (outside) => [{ name: 'link', type: 'symlink', linkname: outside }, { name: 'link/escaped' }],
  ],
])('refuses to unpack %s', async (_, entriesFor) => {
  const workspace = new Workspace();
  const archive = pack();
  for (const header of entriesFor(workspace.root)) archive.entry(header, '');
  archive.finalize();
  await expect(unpackTree(archive, workspace.folder)).rejects.toThrow('not a plain file inside its folder');
  expect(existsSync(`${workspace.root}/escaped`)).toBe(false);
});

it('unpacks however the bytes are split and delayed, and passes on a fault of their source', async () => {
  const workspace = new Workspace().write({ 'a/small': 'x', 'a/none': '', 'a/large': 'y'.repeat(200_000) });
  const whole = await buffer(await packed(workspace.folder, 'a'));
  async function* trickle(size, failAt = Infinity) {
    for (let at = 0; at <= whole.length; at += size) {
      if (at >= failAt) throw new Error('cut off');
      await setImmediate();
      yield whole.subarray(at, at + size);
    }
  }
  for (const size of [100, 512, 1024, 65_536]) {
    await unpackTree(trickle(size), workspace.path(`out${size}`));
    expect(['small', 'none', 'large'].map((name) => workspace.read(`out${size}/a/${name}`).length)).toEqual([
      1, 0, 200_000,
    ]);
  }
  for (const failAt of [
    ...Array.from({ length: 200 }, (_, index) => 512 * (index % 5)),
    whole.length - 1024,
    whole.length,
  ]) {
    await expect(unpackTree(trickle(512, failAt), workspace.path('cut'))).rejects.toThrow('cut off');
  }
});

it('fails, and does not hang, when a file cannot be read or written', async () => {
  const workspace = new Workspace().write({ 'a/large': 'y'.repeat(2_000_000), 'out/a/large/taken': '' });
  await expect(blobIdOf(packTree(workspace.folder, [{ path: 'gone' }]))).rejects.toThrow('ENOENT');
  await expect(unpackTree(await packed(workspace.folder, 'a'), workspace.path('out'))).rejects.toThrow(
    'EISDIR',
  );
});

it('names a file that grows while it is packed', async () => {
  const workspace = new Workspace().write({ 'a/log': 'y'.repeat(2_000_000) });
  async function* growing() {
    for await (const chunk of await packed(workspace.folder, 'a')) {
      yield chunk;
      appendFileSync(workspace.path('a/log'), 'more');
    }
  }
  await expect(blobIdOf(growing())).rejects.toThrow('log changed while it was being read');
});

it('names a blob alike however it is split, and keeps none that fails its check', async () => {
  const store = new BlobStore(new Workspace().folder);
  const bytes = Buffer.alloc(limits.blobPieceBytes * 2 + 5, 'abc');
  const id = await blobIdOf([bytes]);
  await expect(store.write([bytes.subarray(1)], id)).rejects.toThrow('changed');
  expect(store.has(id)).toBe(false);
  expect(await store.write([bytes.subarray(0, 7), bytes.subarray(7)], id)).toBe(id);
  expect(await blobIdOf(store.read(id))).toBe(id);
});
