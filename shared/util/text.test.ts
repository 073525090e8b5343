import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { goalOfName } from '../model/goal.ts';
import { formatNumber, formatP, oneLine, shellLine } from './text.ts';

it('prints four significant digits at any size', () => {
  expect([0, 0.00007774, 5.76e-8, 3275.32, 12345678, null].map(formatNumber)).toEqual([
    '0',
    '0.00007774',
    '5.760e-8',
    '3275',
    '1.235e+7',
    'n/a',
  ]);
});

it('never rounds p onto the threshold', () => {
  expect([2 / 256, 0.04999].map(formatP)).toEqual(['0.00781', '0.04999']);
});

it('lets no escape sequence through', () => {
  expect(oneLine('a\u001b[2Jb\u009b\r\nc\u202e')).toBe('a[2Jb c');
});

it('quotes words so that a real shell gives them back', () => {
  const words = ['a b', "it's", '$(echo no)', '[1,2]', ''];
  const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${shellLine(words)}`], { encoding: 'utf8' });
  expect(printed).toBe(`${words.join('\n')}\n`);
});

it.each([
  ['val/loss', 'minimize'],
  ['testMSE', 'minimize'],
  ['Accuracy', 'maximize'],
  ['episodic_return', 'maximize'],
  ['neg_mse', undefined],
  ['reward_loss', undefined],
  ['glossiness', undefined],
  ['score', undefined],
])('reads the goal of %s as %s', (name, goal) => {
  expect(goalOfName(name)).toBe(goal);
});
