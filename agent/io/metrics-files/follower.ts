// Turns the metrics files that one run writes into its events.
import { readFile } from 'node:fs/promises';
import { matchesMetricsFrom } from '#shared/model/metrics-from';
import type { RunEvent } from '#shared/model/run-events';
import type { WorkingFolder, WrittenFile } from '../files/working-folder.ts';

export interface FollowerOptions {
  folder: WorkingFolder;
  patterns: readonly string[] | undefined;
  /** The run's clock, which has already started. */
  seconds(): number;
  onEvent(event: RunEvent): void;
  /**
   * A CSV or JSON record as soon as it is written, for the live curves only. A script may yet rewrite such a file,
   * so its records reach `onEvent` in `finish`, with the times at which they were written.
   */
  onPreview?(point: Extract<RunEvent, { kind: 'point' }>): void;
}

export class MetricsFollower {
  readonly #options: FollowerOptions;
  readonly #read = new Set<string>();
  #isStopped = false;

  constructor(options: FollowerOptions) {
    this.#options = options;
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #files(): Promise<WrittenFile[]> {
    const files = await this.#options.folder.writtenFiles((name) => name.endsWith('.json'));
    return files.filter(({ name }) => !this.#read.has(name));
  }

  async #readAll(files: WrittenFile[]): Promise<void> {
    const { seconds, onEvent } = this.#options;
    for (const { name: file, path } of files) {
      this.#read.add(file);
      const entries = await readFile(path, 'utf8')
        .then((text) => Object.entries<number>(JSON.parse(text)))
        .catch(() => undefined);
      if (this.#isStopped) return;
      const values = Object.fromEntries((entries ?? []).filter(([, value]) => typeof value === 'number'));
      if (entries) onEvent({ kind: 'point', seconds: seconds(), file, values });
      else onEvent({ kind: 'damaged', seconds: seconds(), file, reason: 'it is not valid JSON' });
    }
  }

  async finish(): Promise<void> {
    const matches = matchesMetricsFrom(this.#options.patterns);
    await this.#readAll((await this.#files()).filter(({ name }) => matches(name)));
  }

  async unread(): Promise<string[]> {
    return (await this.#files()).map(({ name }) => name);
  }

  async readOthers(): Promise<void> {
    await this.#readAll(await this.#files());
  }
}
