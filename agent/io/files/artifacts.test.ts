import { expect, it } from 'vitest';
import { chooseArtifacts } from './artifacts.ts';

const FILES = ['/c/[x]/a.pt', '/c/[x]/out/b.pt', '/c/[x]/out/deep/c.pt', '/c/[x]/out/.d', '/c/saved/e.pt'];

it.each([
  [['*.pt'], ['a.pt']],
  [['./out/*.pt'], ['out/b.pt']],
  [
    ['**/*.pt', '!out/deep'],
    ['a.pt', 'out/b.pt'],
  ],
  [
    ['out/', 'out/b.pt'],
    ['out/b.pt', 'out/deep/c.pt', 'out/.d'],
  ],
  [['.', '!out'], ['a.pt']],
  [['../saved/*'], ['saved/e.pt']],
])('takes %j to mean %j', (patterns, names) => {
  const { chosen, unmatched } = chooseArtifacts(patterns, '/c/[x]', FILES);
  expect([chosen.map(({ name }) => name), unmatched]).toEqual([names, []]);
});

it('names the patterns that match nothing', () => {
  const patterns = ['*.PT', 'b.pt', '/etc/*', '../../../../x', ''];
  expect(chooseArtifacts(patterns, '/c/[x]', FILES)).toEqual({ chosen: [], unmatched: patterns });
});
