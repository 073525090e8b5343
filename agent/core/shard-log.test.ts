import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lastLines, ShardLog } from './shard-log.ts';

it('keeps all of a short log, and the head and tail of a long one, however it is split', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 70, size: 'max' })), (chunks) => {
      const log = new ShardLog(140);
      for (const chunk of chunks) log.add(Buffer.from(chunk));
      const all = chunks.join('');
      const cut = `${all.slice(0, 20)}\n[pairgrid left out ${all.length - 40} bytes here]\n${all.slice(-20)}`;
      expect(log.bytes().toString()).toBe(all.length <= 40 ? all : cut);
    }),
    { examples: [[['x'.repeat(20), 'y'.repeat(20)]], [['x'.repeat(20)]]] },
  );
});

it('shows only the last state of a progress bar', () => {
  expect(lastLines('start\r\n10%\r50%\r100%\nend\n')).toBe('start\n100%\nend');
});

it('digs out a traceback that later output has buried', () => {
  const traceback = 'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: bad';
  expect(lastLines(`start\n${traceback}\n${'syncing\n'.repeat(50)}`)).toBe(
    `${traceback}\n…${'\nsyncing'.repeat(40)}`,
  );
});
