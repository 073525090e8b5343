// Turns the metrics files that one run writes into its events. The rules are in docs/metrics-files.md.
import { open } from 'node:fs/promises';
import { MiB } from '#shared/model/limits';
import type { RunEvent } from '#shared/model/run-events';
import { isEventFile, trainerStateOf } from '../../core/metrics-files/file-names.ts';
import { type Damage, type FileRecord, NotMetrics } from '../../core/metrics-files/parser.ts';
import type { WorkingFolder } from '../files/working-folder.ts';
import { type MetricsFile, readWhole } from './cursor.ts';
import { EarlierFiles } from './earlier-files.ts';
import { EventTail } from './event-tail.ts';
import { type Copies, Finder, fullestOf } from './finder.ts';
import { TextTail } from './text-tail.ts';

const POLL_MS = 250;
/** Looking for new files walks the whole folder, so it takes at most this share of the time. */
const SEARCH_SHARE = 0.01;
/** Of the files that no pattern names. */
const OTHERS = { files: 40, textBytes: 16 * MiB };

type Point = Extract<RunEvent, { kind: 'point' }>;

export interface FollowerOptions {
  folder: WorkingFolder;
  patterns: readonly string[] | undefined;
  seconds(): number;
  onEvent(event: RunEvent): void;
  /**
   * A CSV or JSON record as soon as it is written, for the live curves only. A script may yet rewrite such a file,
   * so its records reach `onEvent` in `finish`, with the times at which they were written.
   */
  onPreview?(point: Point): void;
}

const historyOf = ({ name }: MetricsFile): string => trainerStateOf(name)?.run ?? name;

export class MetricsFollower {
  readonly #options: FollowerOptions;
  readonly #stop = new AbortController();
  readonly #finder: Finder;
  readonly #earlier: EarlierFiles;
  /** By inode, so that a file which is moved is not read twice. */
  readonly #eventTails = new Map<number, EventTail>();
  readonly #textTails = new Map<string, TextTail>();
  /** The wall time at which the run's clock showed 0. */
  #zeroTime = 0;
  #matched: Copies[] = [];
  #others: Promise<Copies[]> | undefined;
  #searchAtMs = 0;
  #timer: NodeJS.Timeout | undefined;
  #polling: Promise<void> | undefined;
  #hasEnded = false;
  #failure: { error: unknown } | undefined;

  constructor(options: FollowerOptions) {
    const { folder, patterns = [], seconds } = options;
    this.#options = options;
    this.#finder = new Finder(folder, patterns);
    this.#earlier = new EarlierFiles(folder, this.#finder.isWanted, this.#stop.signal);
    // By then the run's clock has started.
    queueMicrotask(() => {
      this.#zeroTime = Date.now() / 1000 - seconds();
    });
    if (patterns.length > 0) this.#pollLater();
  }

  #pollLater(): void {
    if (this.#hasEnded) return;
    this.#timer = setTimeout(() => {
      this.#polling = this.#unlessStopped(() => this.#poll()).then(() => this.#pollLater());
    }, POLL_MS).unref();
  }

  /** Keeps what `work` throws for `finish`, and then stops. */
  async #unlessStopped(work: () => Promise<void>): Promise<void> {
    try {
      if (!this.#stop.signal.aborted) await work();
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#failure = { error };
      this.stop();
    }
  }

  async #poll(): Promise<void> {
    const startMs = performance.now();
    if (startMs >= this.#searchAtMs) {
      this.#matched = await this.#finder.matched();
      this.#searchAtMs = startMs + (performance.now() - startMs) / SEARCH_SHARE;
    }
    for (const [file] of this.#matched) {
      if (isEventFile(file.name)) await (await this.#eventTail(file))?.poll();
      else await (await this.#textTail(file)).poll(file);
    }
  }

  #point({ name }: MetricsFile, { values, step, wallTime = Infinity }: FileRecord): Point {
    const seconds = Math.max(0, Math.min(wallTime - this.#zeroTime, this.#options.seconds()));
    return { kind: 'point', seconds, values, step, file: name };
  }

  #emit(file: MetricsFile, record: FileRecord | undefined): void {
    if (!this.#stop.signal.aborted && record) this.#options.onEvent(this.#point(file, record));
  }

  #report({ name }: MetricsFile, damage: Damage | undefined): void {
    if (this.#stop.signal.aborted || !damage || damage instanceof NotMetrics) return;
    this.#options.onEvent({
      kind: 'damaged',
      seconds: this.#options.seconds(),
      file: name,
      reason: damage.message,
    });
  }

  /** Undefined for a file that has gone. */
  async #eventTail(file: MetricsFile): Promise<EventTail | undefined> {
    const known = this.#eventTails.get(file.info.ino);
    if (known) return known;
    const ownPart = await this.#earlier.ownPart(file);
    const handle = await open(file.path).catch(() => undefined);
    if (!handle) return undefined;
    const tail = new EventTail(file, handle, this.#stop.signal, (record) =>
      this.#emit(file, ownPart(record)),
    );
    this.#eventTails.set(file.info.ino, tail);
    return tail;
  }

  async #textTail(file: MetricsFile): Promise<TextTail> {
    const known = this.#textTails.get(historyOf(file));
    if (known) return known;
    const ownPart = await this.#earlier.ownPart(file);
    const tail = new TextTail(this.#stop.signal, (record) => {
      const own = ownPart(record);
      if (own) this.#options.onPreview?.(this.#point(file, own));
    });
    this.#textTails.set(historyOf(file), tail);
    return tail;
  }

  async #readEnded(copies: Copies): Promise<void> {
    const { signal } = this.#stop;
    const { file, damage } = await fullestOf(copies, signal);
    const ownPart = await this.#earlier.ownPart(file);
    const nextTime = await this.#textTails.get(historyOf(file))?.times(file);
    const found = await readWhole(file, signal, (record) => {
      const [seen, own] = [nextTime?.() ?? file.info.mtimeMs / 1000, ownPart(record)];
      // A column called timestamp may count from anywhere, in any unit.
      const logged = record.wallTime ?? -Infinity;
      const wallTime = logged > this.#zeroTime - 1 && logged < seen + 1 ? logged : seen;
      this.#emit(file, own && { ...own, wallTime });
    });
    this.#report(file, found ?? damage);
  }

  /** Ends all reading at once. */
  stop(): void {
    this.#hasEnded = true;
    clearTimeout(this.#timer);
    this.#stop.abort();
    const closeAll = (): unknown =>
      Promise.allSettled([...this.#eventTails.values()].map((tail) => tail.close()));
    void Promise.resolve(this.#polling).then(closeAll);
  }

  async #orThrow(work: () => Promise<void>): Promise<void> {
    await this.#unlessStopped(work);
    if (this.#failure) throw this.#failure.error;
  }

  /** Reads what is left, once the run's process has ended. */
  async finish(): Promise<void> {
    this.#hasEnded = true;
    clearTimeout(this.#timer);
    await this.#polling;
    await this.#orThrow(async () => {
      const matched = this.#options.patterns?.length ? await this.#finder.matched() : [];
      for (const tail of this.#eventTails.values()) this.#report(tail.file, await tail.finish());
      for (const copies of matched)
        if (!this.#eventTails.has(copies[0].info.ino)) await this.#readEnded(copies);
    });
  }

  #findOthers(): Promise<Copies[]> {
    this.#others ??= this.#finder.others();
    return this.#others;
  }

  /** The other files that the run wrote which could hold metrics. */
  async unread(): Promise<string[]> {
    return (await this.#findOthers()).map(([{ name }]) => name);
  }

  /** Reads those too, unless they are too large or too many. */
  async readOthers(): Promise<void> {
    await this.#orThrow(async () => {
      const others = await this.#findOthers();
      const small = others.filter(([{ name, info }]) => isEventFile(name) || info.size <= OTHERS.textBytes);
      const chosen = small.slice(0, OTHERS.files);
      this.#others = Promise.resolve(others.filter((copies) => !chosen.includes(copies)));
      for (const copies of chosen) await this.#readEnded(copies);
    });
  }
}
