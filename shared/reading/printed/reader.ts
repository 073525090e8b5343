// Reads a run's metrics from what it prints. The rules are in docs/output.md.
import { limits } from '../../model/limits.ts';
import { couldMean, type Metrics } from '../../model/metrics.ts';
import type { Reading } from '../../model/reading.ts';
import type { Progress } from '../../wire/protocol.ts';
import { LineReader } from './line-reader.ts';
import { LineSplitter } from './lines.ts';
import { numbersOf, reduceAll } from './reducer.ts';
import type { Sample } from './series.ts';
import { isCounter, StepTracker } from './steps.ts';
import { type Rank, ranking, SeriesTable } from './table.ts';

type StreamName = 'stdout' | 'stderr';

/** The streams share no state, since they arrive in no fixed order. */
interface Stream {
  splitter: LineSplitter;
  lines: LineReader;
  steps: StepTracker;
  table: SeriesTable;
}

type Named = [name: string, sample: Sample];

const isRead = ([, { value }]: Named): boolean => typeof value === 'number';

const linesOf = (samples: Named[]): Record<string, string> =>
  Object.fromEntries(samples.map(([name, { line }]) => [name, line]));

export class OutputReader {
  readonly #reduce: Reading['reduce'];
  readonly #needs: readonly string[];
  readonly #onProgress: (progress: Progress) => void;
  readonly #rankOf: (name: string) => Rank;
  readonly #streams: Record<StreamName, Stream>;

  constructor(reading: Reading, needs: readonly string[], onProgress: (progress: Progress) => void) {
    this.#reduce = reading.reduce;
    this.#needs = needs;
    this.#onProgress = onProgress;
    this.#rankOf = ranking(reading, needs);
    const open = (name: StreamName): Stream => ({
      splitter: new LineSplitter((line, whole) => this.#onLine(name, line, whole)),
      lines: new LineReader(reading.extract),
      steps: new StepTracker(),
      table: new SeriesTable(reading.reduce, this.#rankOf),
    });
    this.#streams = { stdout: open('stdout'), stderr: open('stderr') };
  }

  /** A chunk may end anywhere, even inside a character. */
  push(stream: StreamName, chunk: Uint8Array): void {
    this.#streams[stream].splitter.push(chunk);
  }

  /** `lines` has, for each metric, the line that its counted value was read from. */
  end(): { metrics: Metrics; lines: Record<string, string> } {
    this.#streams.stdout.splitter.endLine();
    this.#streams.stderr.splitter.endLine();
    const samples = this.#samples();
    const standIns = this.#standIns(samples);
    const kept = [...samples]
      .filter((named) => isRead(named) && !standIns.has(named[0]))
      .map((named, index) => ({ named, index, rank: this.#rankOf(named[0]) }))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, limits.metricsPerShard)
      .sort((a, b) => a.index - b.index)
      .map(({ named }) => named);
    return { metrics: numbersOf(kept), lines: linesOf(kept) };
  }

  /** After `end`: the names left out because their value could not be read, each with the line at fault. */
  unreadable(): Record<string, string> {
    return linesOf([...this.#samples()].filter((named) => !isRead(named)));
  }

  #onLine(stream: StreamName, line: string, whole: boolean): void {
    const { lines, steps, table } = this.#streams[stream];
    const hasCounter = whole && steps.read(line);
    const metrics: Metrics = {};
    let hasPoints = false;
    for (const pair of lines.read(line, whole)) {
      const { name, value } = pair;
      if (!table.add(pair, line) || typeof value !== 'number' || !steps.latest || isCounter(name)) continue;
      if (stream === 'stderr' && this.#streams.stdout.table.series.has(name)) continue;
      metrics[name] = value;
      hasPoints = true;
    }
    if (steps.latest && (hasCounter || hasPoints)) this.#onProgress({ ...steps.latest, metrics });
  }

  #samples(): Map<string, Sample> {
    const { stdout, stderr } = this.#streams;
    const onlyOnStderr = [...stderr.table.series].filter(([name]) => !stdout.table.mayHavePrinted(name));
    return reduceAll(this.#reduce, new Map([...stdout.table.series, ...onlyOnStderr]));
  }

  /** Where `loss` means a name that could not be read, a `train loss` must not be taken in its place. */
  #standIns(samples: Map<string, Sample>): Set<string> {
    return new Set(
      this.#needs.flatMap((need) => {
        const candidates = [...samples].filter(([name]) => couldMean(need, name));
        const sound = typeof samples.get(need)?.value === 'number' || candidates.every(isRead);
        return sound ? [] : candidates.map(([name]) => name);
      }),
    );
  }
}
