// The import rules live in biome.json. This shows that each of them bites, and that no folders form a cycle.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packageRoot } from '#shared/node/installation';
import { Workspace } from '../support/workspace.ts';

const forbidden = [
  ['shared/node', '#coordinator/coordinator'],
  ['shared/model', '../../agent/agent.ts'],
  ['shared/plan', 'node:fs'],
  ['shared/report', '../node/hash.ts'],
  ['coordinator', '#agent/agent'],
  ['coordinator', '#tracks/index'],
  ['coordinator/core', 'node:fs'],
  ['coordinator/core', '../ledger/ledger.ts'],
  ['coordinator/api', '../core/state.ts'],
  ['coordinator/api', '../dispatch/dispatcher.ts'],
  ['agent', '#coordinator/ledger/ledger'],
  ['agent', '@tensorflow/tfjs-core'],
  ['agent/core', '#shared/node/hash'],
  ['agent/io', '../runners/runner.ts'],
  ['agent/runners', '../slots/slot.ts'],
  ['agent/runners/tfjs', '#client/index'],
  ['tracks', '#agent/runners/tfjs/wasm'],
  ['tracks', '@tensorflow/tfjs-core'],
  ['client', '#coordinator/ledger/ledger'],
  ['client', '../agent/io/link.ts'],
  ['deploy', '#client/pool/find-pool'],
];

it('refuses every import across a boundary, and no other', () => {
  const cases = [...forbidden, ['agent', '#shared/model/limits'], ['client', '#agent/agent']];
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

/** By folder, the other folders that its source imports, if only for their types. */
function folderImports() {
  const imports = new Map();
  for (const top of ['agent', 'client', 'coordinator', 'deploy', 'shared', 'tracks']) {
    for (const name of readdirSync(join(packageRoot, top), { recursive: true })) {
      if (!/(?<!\.test)\.tsx?$/.test(name)) continue;
      const folder = dirname(join(top, name));
      const found = readFileSync(join(packageRoot, top, name), 'utf8').matchAll(
        /(?:from |import ?\(?)'([.#][^']+)'/g,
      );
      const targets = [...found].map(([, path]) =>
        dirname(path[0] === '#' ? join(path.slice(1)) : join(folder, path)),
      );
      imports.set(folder, [...(imports.get(folder) ?? []), ...targets.filter((target) => target !== folder)]);
    }
  }
  return imports;
}

function cycleIn(imports, path = [], cleared = new Set()) {
  for (const next of path.length > 0 ? (imports.get(path.at(-1)) ?? []) : imports.keys()) {
    if (path.includes(next)) return [...path.slice(path.indexOf(next)), next];
    const cycle = !cleared.has(next) && cycleIn(imports, [...path, next], cleared);
    if (cycle) return cycle;
    cleared.add(next);
  }
}

it('has no cycle between folders, and would find one', () => {
  const imports = folderImports();
  expect(cycleIn(imports)).toBeUndefined();
  imports.get(join('shared', 'model')).push(join('shared', 'plan'));
  expect(cycleIn(imports)).toContain(join('shared', 'plan'));
});
