import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { decodeText, UNICODE } from './text-file.ts';

const TABLE = 'system,seed,loss\r\nMüller “new”,1,0.5 €\r\n';

it.each(['utf-8', 'utf-16le', 'utf-16be'])('reads %s with and without a byte-order mark', (encoding) => {
  for (const addBOM of [true, false])
    expect(decodeText(iconv.encode(TABLE, encoding, { addBOM }))).toBe(TABLE);
});

it.each([
  ['nothing', '', 'utf-8'],
  ['Windows-1252', TABLE, 'cp1252'],
  ['control characters', '\u001b[31mloss\u001b[0m\b 1\n', 'utf-8'],
  ['UTF-8 that starts as a picture does', 'BM25,模型\n', 'utf-8'],
  ['one late accent in UTF-8', `${'a,1\n'.repeat(100_000)}café\n`, 'utf-8'],
  ['one late accent in Windows-1252', `${'a,1\n'.repeat(100_000)}café\n`, 'cp1252'],
])('reads %s', (_, text, encoding) => {
  expect(decodeText(iconv.encode(text, encoding))).toBe(text);
});

it('keeps the rest of a damaged file, where only Unicode is allowed', () => {
  const damaged = Buffer.concat([Buffer.from('café '), Buffer.from([0xff]), Buffer.from(' thé')]);
  expect(decodeText(damaged, UNICODE)).toBe('café \uFFFD thé');
});
