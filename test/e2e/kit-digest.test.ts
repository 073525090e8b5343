// Cached results and released agents are matched by these digests.
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { builtFile, builtinTrackNames, kitDigest, packageRoot } from '#shared/node/installation';
import { kitDigests } from '../../scripts/fingerprint.mjs';
import { Workspace } from '../support/workspace.ts';

const RELEASED = {
  kit: 'ebdcc48d83d3565ee9f443380f26d9439f4a064b3bb1e27d122c99d840eb9d12',
  tracks: {
    bloch_gauge_pde: '244297e9dfe6437f0e15c7cce7a859cec44135d7eadda9b51e19dc00a9f29124',
    kpz_field_forecast: '506539fdbda17c701c57e8c48a6cc5f999526d2597d05acee447a5f1e3588580',
    quadratic_context_multitoken: '885172ca673ccc9a8edeed06394dabb5d84617cf7e4b16270f70b6d591ce93e8',
    sequence: '6183f7afddd4c7cde37b789ba185b2192517352b172865702df8b38ff4a461af',
    stochastic_expectation: '1cbd410ffd53848d6136409b1e3310e6569111d73767569acbf90d093a6ce0da',
  },
};

const { dependencies } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));

/** The digests that are no longer the released ones, in a copy of the build that has been changed. */
function changedBy(change, versions = {}) {
  const { folder } = new Workspace();
  for (const part of ['agent', 'shared', 'tracks'])
    cpSync(builtFile(part), join(folder, part), { recursive: true });
  const edit = (file, from, to) => {
    const text = readFileSync(join(folder, file), 'latin1');
    expect(text).toMatch(from);
    writeFileSync(join(folder, file), text.replace(from, to), 'latin1');
  };
  change(edit, (from, to) => renameSync(join(folder, from), join(folder, to)));
  const { kit, tracks } = kitDigests(folder, { ...dependencies, ...versions });
  return Object.entries({ kit, ...tracks })
    .filter(([name, digest]) => digest !== (RELEASED.tracks[name] ?? RELEASED.kit))
    .map(([name]) => name);
}

it('gives the released digests; if not, see RELEASED in scripts/fingerprint.mjs', () => {
  const tracks = Object.fromEntries(builtinTrackNames().map((name) => [name, kitDigest(name)]));
  expect({ kit: kitDigest(), tracks }).toEqual(RELEASED);
});

it('keeps them when a file moves, or comments, spacing or the order of imports change', () => {
  const changed = changedBy((edit, move) => {
    move('shared/stats/distributions.js', 'tracks/kit/moved.js');
    edit('tracks/stochastic_expectation.js', '#shared/stats/distributions', './kit/moved.js');
    edit('tracks/kit/training/train.js', /^(import .*\n)(import .*\n)/m, '// A remark.\n$2\r\n  $1');
    edit('shared/model/limits.js', /$/, 'export const another = 1;');
  });
  expect(changed).toEqual([]);
});

it('changes the digest of just the tracks that an edit or a library reaches', () => {
  const edited = changedBy((edit) => edit('shared/stats/distributions.js', /, 0, 1\)/g, ', 0, 2)'));
  expect(edited).toEqual(['stochastic_expectation']);
  expect(changedBy(() => {}, { 'fft.js': '9.0.0' })).toEqual(['sequence']);
});

it.each([
  ['tracks/kit/training/adam.js', '0.999', '0.99'],
  ['agent/runners/tfjs/wasm-kernels.js', /$/, 'globalThis.changed = true;'],
  ['agent/runners/tfjs/simd/kernels.wasm', /$/, '\0'],
])('changes every digest with %s', (...replacement) => {
  expect(changedBy((edit) => edit(...replacement))).toEqual(['kit', ...builtinTrackNames()]);
});
