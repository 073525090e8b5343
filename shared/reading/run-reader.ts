// Reads one run's metrics from its events. The rules are in docs/output.md.
import { couldMean, type Metrics, matchingNames, measuredName } from '../model/metrics.ts';
import type { Reading } from '../model/reading.ts';
import type { ReadingNotes } from '../model/reading-notes.ts';
import type { RunEvent } from '../model/run-events.ts';
import { didYouMean } from '../util/suggest.ts';
import { clip } from '../util/text.ts';
import type { Progress } from '../wire/protocol.ts';
import { LineSplitter } from './printed/lines.ts';
import { compilePattern } from './printed/patterns.ts';
import { OutputReader } from './printed/reader.ts';
import { MetricReducer } from './printed/reducer.ts';

/** Raise it when the same events would be read differently. Cached runs are then read again. */
export const READER_VERSION = 1;

export interface ReaderOptions {
  reading: Reading;
  /** The metrics without which the run is no result. The study's own comes first. */
  needs: readonly string[];
  /** True for a command. What a function prints matters only to `diverged_if`. */
  printsMetrics: boolean;
  onProgress(progress: Progress): void;
}

export interface RunReading {
  /** Empty for a run that failed and has not diverged. */
  metrics: Metrics;
  /** By metric, the line or the place in a file that it was read from. */
  readFrom?: Record<string, string>;
  notes?: ReadingNotes;
  /** Why a run that ended well lacks a needed metric, with what it did report and the fix. */
  problem?: string;
}

const MOST_QUOTED_LINES = 20;

function whyUnreadable(metrics: Metrics, name: string): string | undefined {
  const quoted = (names: string[]): string => names.map((each) => `"${each}"`).join(', ');
  const matches = matchingNames(metrics, name);
  if (matches.length === 1) return undefined;
  if (matches.length > 1)
    return `"${name}" is ambiguous: the run reported ${quoted(matches)}. Name one of them in full.`;
  const reported = Object.keys(metrics);
  if (reported.length === 0) return `The run did not report "${name}", or any other metric.`;
  return `The run did not report "${name}". It reported ${clip(quoted(reported), 1000)}. ${didYouMean(name, reported)}`;
}

export class RunReader {
  readonly #options: ReaderOptions;
  readonly #printed: OutputReader | undefined;
  readonly #numbers: MetricReducer;
  readonly #pattern: RegExp | undefined;
  readonly #lines = { stdout: this.#splitter(), stderr: this.#splitter() };
  #others: Record<string, string> = {};
  #hasFailed = false;
  #hasMatched = false;

  constructor(options: ReaderOptions) {
    const { reading, needs, printsMetrics, onProgress } = options;
    this.#options = options;
    this.#printed = printsMetrics ? new OutputReader(reading, needs, onProgress) : undefined;
    this.#numbers = new MetricReducer(reading.reduce);
    this.#pattern = reading.divergedIf === undefined ? undefined : compilePattern(reading.divergedIf);
  }

  #splitter(): LineSplitter {
    return new LineSplitter((line) => {
      this.#hasMatched ||= Boolean(this.#pattern?.test(line));
    });
  }

  add(event: RunEvent): void {
    if (event.kind === 'printed') {
      this.#printed?.push(event.stream, event.bytes);
      if (this.#pattern) this.#lines[event.stream].push(event.bytes);
    } else if (event.kind === 'point') {
      const { values: metrics, step, fraction } = event;
      this.#numbers.add(metrics);
      if (step !== undefined) this.#options.onProgress({ step, fraction, metrics });
    } else if (event.kind === 'returned') {
      this.#numbers.add(event.values);
      this.#others = event.others ?? {};
    } else if (event.kind === 'ended') {
      this.#hasFailed = event.failure !== undefined;
      for (const lines of Object.values(this.#lines)) lines.endLine();
      this.#hasMatched ||= (event.failure ?? '').split(/[\r\n]+/).some((line) => this.#pattern?.test(line));
    }
  }

  /** Call it after the `ended` event. */
  end(): RunReading {
    const { needs } = this.#options;
    if (this.#hasFailed)
      return { metrics: Object.fromEntries(this.#hasMatched ? needs.map((name) => [name, Number.NaN]) : []) };
    const { metrics: printed = {}, lines } = this.#printed?.end() ?? {};
    const metrics = { ...printed, ...this.#numbers.metrics() };
    for (const name of Object.keys(this.#others)) delete metrics[name];
    const isLacked = ([name]: [string, string]): boolean =>
      needs.some((need) => measuredName(metrics, need) === undefined && couldMean(need, name));
    const unclear = Object.entries(this.#printed?.unreadable() ?? {}).find(isLacked);
    const other = Object.entries(this.#others).find(isLacked);
    const problem =
      (unclear &&
        `Cannot read "${unclear[0]}" as one number in this line. Print a plain number, or use "extract".\n  ${unclear[1]}`) ??
      (other && `The last value of "${other[0]}" is ${other[1]}. Give one number.`) ??
      needs.map((name) => whyUnreadable(metrics, name)).find(Boolean);
    const needed = needs.map((name) => measuredName(metrics, name));
    const quoted = Object.entries(lines ?? {}).filter(
      ([name], index) => index < MOST_QUOTED_LINES || needed.includes(name),
    );
    return { metrics, readFrom: lines && Object.fromEntries(quoted), problem };
  }
}
