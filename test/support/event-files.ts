// Builds TensorBoard event files.
import crc32c from 'crc-32/crc32c.js';
import { PbfWriter } from 'pbf';

function checksum(bytes) {
  const crc = crc32c.buf(bytes);
  const masked = Buffer.alloc(4);
  masked.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return masked;
}

/** Each field is its number, its type as pbf spells it, and its value. */
export function message(...fields) {
  const pbf = new PbfWriter();
  for (const [number, type, value] of fields)
    pbf[type.startsWith('Packed') ? `write${type}` : `write${type}Field`](number, value);
  return pbf.finish();
}

export function eventRecord(tag, step, fields, wallTime = Date.now() / 1000) {
  const summary = message([1, 'Bytes', message([1, 'String', tag], ...fields)]);
  const event = message([1, 'Double', wallTime], [2, 'Varint', step], [5, 'Bytes', summary]);
  const length = Buffer.alloc(8);
  length.writeUInt32LE(event.length);
  return Buffer.concat([length, checksum(length), event, checksum(event)]);
}

export const scalarRecord = (tag, step, value, wallTime) =>
  eventRecord(tag, step, [[2, 'Float', value]], wallTime);
