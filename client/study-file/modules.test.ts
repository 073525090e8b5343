import { expect, it } from 'vitest';
import { modulesOf } from './modules.ts';

it('finds packages at any depth, and lone modules where projects keep them', () => {
  const files = [
    'train.py',
    'notes.md',
    'src/ns/a.py',
    'libs/x/pkg/__init__.py',
    'libs/x/pkg/sub/__init__.py',
  ];
  expect(modulesOf(files)).toEqual({ train: '', src: '', ns: 'src', libs: '', pkg: 'libs/x' });
});
