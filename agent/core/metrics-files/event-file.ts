// A TensorBoard event file. Each of its records is a length, that length's checksum, an event, and the event's checksum.
import crc32c from 'crc-32/crc32c.js';
import { MiB } from '#shared/model/limits';
import { formatCount } from '#shared/util/text';
import { Damage, type FileRecord, type Parser } from './parser.ts';
import { scalarsIn } from './tensorboard.ts';

const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 4;
/** A longer event is a video or a graph. It is checked as it goes by, and never held. */
const LONGEST_KEPT = 16 * MiB;

const masked = (crc: number): number => (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;

export class EventFileParser implements Parser {
  #part: 'header' | 'event' | 'checksum' = 'header';
  #partBytes = HEADER_BYTES;
  #missing = HEADER_BYTES;
  #pieces: Buffer[] = [];
  #event: Buffer | undefined;
  #crc = 0;
  #offset = 0;
  #recordAt = 0;

  *push(bytes: Buffer): Iterable<FileRecord> {
    for (let at = 0; at < bytes.length; ) {
      const piece = bytes.subarray(at, at + this.#missing);
      at += piece.length;
      this.#offset += piece.length;
      this.#missing -= piece.length;
      if (this.#part === 'event') this.#crc = crc32c.buf(piece, this.#crc);
      if (this.#partBytes <= LONGEST_KEPT) this.#pieces.push(piece);
      if (this.#missing > 0) return;
      const record = this.#endPart(this.#pieces.length === 1 ? piece : Buffer.concat(this.#pieces));
      if (record) yield record;
    }
  }

  #expect(part: 'header' | 'event' | 'checksum', bytes: number): undefined {
    this.#part = part;
    this.#partBytes = bytes;
    this.#missing = bytes;
    this.#pieces = [];
  }

  #damage(what: string): Damage {
    return new Damage(`the record at byte ${formatCount(this.#recordAt)} ${what}`);
  }

  #endPart(bytes: Buffer): FileRecord | undefined {
    if (this.#part === 'event') {
      this.#event = bytes;
      return this.#expect('checksum', CHECKSUM_BYTES);
    }
    const crc = this.#part === 'header' ? crc32c.buf(bytes.subarray(0, 8)) : this.#crc;
    if (masked(crc) !== bytes.readUInt32LE(bytes.length - CHECKSUM_BYTES))
      throw this.#damage('fails its checksum');
    this.#crc = 0;
    if (this.#part === 'header')
      return this.#expect('event', bytes.readUInt32LE(0) + bytes.readUInt32LE(4) * 2 ** 32);
    try {
      return this.#event && scalarsIn(this.#event);
    } catch {
      throw this.#damage('is no TensorBoard event');
    } finally {
      this.#recordAt = this.#offset;
      this.#expect('header', HEADER_BYTES);
    }
  }

  end(): Iterable<FileRecord> {
    if (this.#offset > this.#recordAt) throw this.#damage('is cut short');
    return [];
  }
}
