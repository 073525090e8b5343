import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MaskedOutput, SecretMask } from './secrets.ts';

it('masks a stream as it would the whole text, wherever the chunks end', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'é', '.'), minLength, maxLength });
  fc.assert(
    fc.property(
      text(1, 4),
      text(1, 5),
      text(0, 40),
      fc.integer({ min: 1, max: 6 }),
      (A, B, printed, size) => {
        const mask = SecretMask.of({ A, B });
        const [bytes, stream, finds] = [Buffer.from(printed), mask.stream(), mask.finder()];
        const chunks = [];
        for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
        const shown = Buffer.concat([...chunks.map(stream.push), stream.end()]).toString();
        expect(shown).toBe(mask.hide(printed));
        expect(shown.includes(A) || shown.includes(B)).toBe(false);
        expect(chunks.some(finds)).toBe(shown !== printed);
      },
    ),
    { numRuns: 2000 },
  );
});

it('masks a secret that the other stream interrupts, and holds nothing else back', () => {
  let shown = '';
  const output = new MaskedOutput(SecretMask.of({ A: 'hunter2' }), (_stream, chunk) => {
    shown += chunk;
  });
  output.push('stdout', Buffer.from('is hun'));
  output.push('stderr', Buffer.from('!'));
  expect(shown).toBe('is !');
  output.push('stdout', Buffer.from('ter2'));
  expect(shown).toBe('is !***');
});

it('knows a secret in JSON, in a URL and by one of its lines', () => {
  const mask = SecretMask.of({ A: 'p@ss"word', B: 'first line\nsecond line\n' });
  expect(mask.hide('p@ss\\"word p%40ss%22word second line')).toBe('*** *** ***');
});

it('changes no number, and no name that the study needs, before they are read', () => {
  const mask = SecretMask.of({ A: '12345678', B: 'accuracy', C: 'nan', D: 'tok_abcdef' });
  expect(mask.forReading(['val_accuracy']).hide('val_accuracy=0.123456789 loss=nan tok_abcdef')).toBe(
    'val_accuracy=0.123456789 loss=nan ***',
  );
});
