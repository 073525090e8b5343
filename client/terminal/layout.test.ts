import { expect, it } from 'vitest';
import { columns, wrap } from './layout.ts';

const screen = { width: 16, paint: (_style, text) => text };

it('lines up columns of names whose characters are wide, or take no room', () => {
  const rows = [
    ['基线模型', '1'],
    ['cafe\u0301', '2'],
  ];
  expect(columns(screen, ['system', 'n'], rows)).toEqual([
    '  system     n',
    '  基线模型   1',
    '  cafe\u0301       2',
  ]);
});

it('wraps and indents by the cells that the text takes', () => {
  expect(wrap(screen, '甲: ', '基线模型 新的想法 ok')).toEqual(['甲: 基线模型', '    新的想法 ok']);
});
