// The import rules live in biome.json. This shows that each of them bites.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageRoot } from '#shared/node/installation';
import { Workspace } from '../support/workspace.ts';

const forbidden = [
  ['shared', '#coordinator/coordinator'],
  ['shared', '../agent/agent.ts'],
  ['coordinator', '#agent/agent'],
  ['coordinator', '#tracks/index'],
  ['coordinator/core', 'node:fs'],
  ['coordinator/core', '../io/ledger.ts'],
  ['agent', '#coordinator/io/ledger'],
  ['agent', '@tensorflow/tfjs-core'],
  ['agent/core', '#shared/node/hash'],
  ['agent/runners/tfjs', '../../../client/index.ts'],
  ['tracks', '#agent/runners/tfjs/wasm'],
  ['tracks', '@tensorflow/tfjs-core'],
];

it('refuses every import across a boundary, and no other', () => {
  const cases = [...forbidden, ['agent', '#shared/limits'], ['deploy', '#agent/agent']];
  const files = cases.map(([folder, module], index) => [
    `${folder}/case${index}.ts`,
    `import { a } from '${module}';\n\na();\n`,
  ]);
  const { overrides } = JSON.parse(readFileSync(join(packageRoot, 'biome.json'), 'utf8'));
  const workspace = new Workspace().write({
    ...Object.fromEntries(files),
    'biome.json': JSON.stringify({ overrides }),
  });
  const biome = join(packageRoot, 'node_modules/@biomejs/biome/bin/biome');
  const { stdout } = spawnSync(process.execPath, [biome, 'lint', '--reporter=github'], {
    cwd: workspace.folder,
    encoding: 'utf8',
  });
  const refused = [...stdout.matchAll(/noRestrictedImports.*case(\d+)\.ts/g)].map(([, index]) =>
    Number(index),
  );
  expect(refused.sort((a, b) => a - b)).toEqual([...forbidden.keys()]);
});
