// Follows a TensorBoard event file, which only ever grows. It is held open, so it can be read even once it is deleted.
import type { FileHandle } from 'node:fs/promises';
import { Damage } from '../../core/metrics-files/parser.ts';
import { Cursor, damageOf, type MetricsFile, newParser, type OnRecord } from './cursor.ts';

export class EventTail {
  readonly file: MetricsFile;
  readonly #signal: AbortSignal;
  readonly #onRecord: OnRecord;
  readonly #handle: FileHandle;
  #cursor: Cursor | undefined;
  #damage: Damage | undefined;

  constructor(file: MetricsFile, handle: FileHandle, signal: AbortSignal, onRecord: OnRecord) {
    this.#handle = handle;
    this.file = file;
    this.#signal = signal;
    this.#onRecord = onRecord;
  }

  async #read(isLast: boolean): Promise<void> {
    this.#cursor ??= new Cursor(await newParser(this.file), this.#signal);
    if (!(await this.#cursor.isInPlace(this.#handle)))
      throw new Damage('it was cut or overwritten during the run');
    await this.#cursor.readTo(this.#handle, (await this.#handle.stat()).size, this.#onRecord);
    if (isLast) this.#cursor.end(this.#onRecord);
  }

  async poll(): Promise<void> {
    this.#damage ??= await damageOf(this.#read(false));
  }

  async finish(): Promise<Damage | undefined> {
    const damage = this.#damage ?? (await damageOf(this.#read(true)));
    await this.close();
    return damage;
  }

  async close(): Promise<void> {
    await this.#handle.close();
  }
}
