// A frame is one or more msgpack values, back to back.
import { Packr } from 'msgpackr';
import type * as z from 'zod';
import { limits } from '../model/limits.ts';

const packr = new Packr({
  useRecords: false,
  structuredClone: false,
  int64AsType: 'number',
  variableMapSize: true,
});

/** A copy, because `pack` returns a view on a buffer that it reuses. */
export const encode = (value: unknown): Buffer => Buffer.from(packr.pack(value));

/** Packs messages into as few frames as the size limit allows. */
export function encodeFrames(messages: readonly unknown[]): Buffer[] {
  const frames: Buffer[][] = [];
  let room = 0;
  for (const packed of messages.map(encode)) {
    if (packed.length > room) {
      frames.push([]);
      room = limits.frameBytes;
    }
    frames.at(-1)?.push(packed);
    room -= packed.length;
  }
  return frames.map((parts) => Buffer.concat(parts));
}

/** Throws unless every value in the frame is valid. */
export function decodeFrame<Message>(frame: Uint8Array, schema: z.ZodType<Message>): Message[] {
  const messages: Message[] = [];
  packr.unpackMultiple(frame, (value) => {
    messages.push(schema.parse(value));
  });
  return messages;
}
