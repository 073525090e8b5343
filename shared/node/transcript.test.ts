import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { eventsIn, TranscriptWriter } from './transcript.ts';

const point = (step) => ({
  kind: 'point',
  step,
  seconds: step / 3,
  values: { loss: step % 7 ? 1 / step : NaN },
});
const read = (bytes) => [...eventsIn(bytes)].flat();

it.each([0, 3, 20_000])('gives back %i events exactly, after those of an earlier attempt', (count) => {
  const events = [
    { kind: 'printed', stream: 'stderr', bytes: Buffer.of(0xff, 10), seconds: 0 },
    ...Array.from({ length: count }, (_, step) => point(step)),
  ];
  const [first, second] = [new TranscriptWriter(), new TranscriptWriter()];
  for (const event of events) first.add(event);
  second.startWith(first.bytes());
  second.add({ kind: 'ended', seconds: 9 });
  expect(read(second.bytes())).toEqual([...events, { kind: 'ended', seconds: 9 }]);
});

it('keeps nothing of a run that outgrows the limit', () => {
  const writer = new TranscriptWriter(100_000);
  writer.add({ kind: 'printed', stream: 'stdout', bytes: randomBytes(200_000), seconds: 0 });
  writer.add(point(1));
  expect(writer.bytes()).toBeUndefined();
});

it('refuses bytes that were cut off', () => {
  const writer = new TranscriptWriter();
  for (let step = 0; step < 100; step++) writer.add(point(step));
  expect(() => read(writer.bytes().subarray(0, -5))).toThrow();
});

it('is empty for a run that has shown nothing', () =>
  expect(read(new TranscriptWriter().bytes())).toEqual([]));
