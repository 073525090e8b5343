// What is seen of one attempt as it runs, and the outcome that this adds up to.

import { sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { timing } from '#shared/model/limits';
import type { Outcome, Shard } from '#shared/model/shard';
import { compilePattern } from '#shared/reading/printed/patterns';
import { messageOf } from '#shared/util/errors';
import { withOutput } from '#shared/util/text';
import { logWindow } from '#shared/wire/log-window';
import { type Peek, type Progress, progressSchema } from '#shared/wire/protocol';
import { CurveRecorder } from '../core/curves.ts';
import { failure, memoryExhausted, outcomeOf, whyNoResult } from '../core/outcome.ts';
import { RunFailure } from '../core/run-failure.ts';
import { MaskedOutput, SecretMask, type Stream } from '../core/secrets.ts';
import { lastLines, ShardLog } from '../core/shard-log.ts';
import { matchInTime } from '../io/time-limit.ts';
import type { Measured, RunObserver } from '../runners/runner.ts';

/** Whoever follows an attempt as it runs. */
export interface AttemptObserver {
  /** At most once in `timing.progressMs`. */
  onProgress(progress: Progress): void;
  onOutput?(chunk: Buffer): void;
}

export class Recording implements RunObserver {
  readonly log = new ShardLog();
  readonly #curves = new CurveRecorder();
  readonly #shard: Shard;
  readonly #observer: AttemptObserver;
  readonly #mask: SecretMask;
  readonly #nameMask: SecretMask;
  readonly #output: MaskedOutput;
  #toldAtMs = -Infinity;
  #startedAtMs = performance.now();
  #sharedBy = 1;

  constructor(shard: Shard, observer: AttemptObserver) {
    this.#shard = shard;
    this.#observer = observer;
    this.#mask = SecretMask.of(shard.secrets);
    this.#nameMask = this.#mask.forNames(shard.needs);
    this.#output = new MaskedOutput(this.#mask, (_stream, chunk) => this.#print(chunk));
  }

  /** Leaves the time spent on files and imports out of the shard's seconds. */
  restartClock(): void {
    this.#startedAtMs = performance.now();
  }

  get seconds(): number {
    return (performance.now() - this.#startedAtMs) / 1000 / this.#sharedBy;
  }

  onShared(count: number): void {
    this.#sharedBy = Math.max(this.#sharedBy, count);
  }

  #print(chunk: Buffer): void {
    this.log.add(chunk);
    this.#observer.onOutput?.(chunk);
  }

  onOutput(stream: Stream, chunk: Buffer): void {
    this.#output.push(stream, chunk);
  }

  /** Adds a line of pairgrid's own to the log of a shard that has ended. */
  readonly note = (text: string): void => {
    const gap = [undefined, 0x0a].includes(this.log.bytes().at(-1)) ? '' : '\n';
    this.#print(Buffer.from(`${gap}[pairgrid: ${this.#mask.hide(text)}]\n`));
  };

  readonly onProgress = (reported: Progress): void => {
    const progress = { ...reported, metrics: this.#nameMask.hideKeys(reported.metrics) };
    if (!progressSchema.safeParse(progress).success) return;
    this.#curves.add(progress.step, progress.metrics);
    if (performance.now() - this.#toldAtMs < timing.progressMs) return;
    this.#toldAtMs = performance.now();
    this.#observer.onProgress(progress);
  };

  peek(from: number | undefined): Peek {
    const kept = this.log.bytes();
    const { start, end, position } = logWindow(kept.length, this.log.printedBytes, from);
    return {
      bytes: kept.subarray(start, end),
      position,
      curves: from === undefined ? this.#curves.curves() : {},
    };
  }

  /** Throws if the run lacks a metric that the study needs. */
  succeeded(measured: Measured): Outcome {
    this.#output.end();
    const { runtime } = measured;
    const metrics = this.#nameMask.hideKeys(measured.metrics);
    const readFrom = measured.readFrom && this.#nameMask.hideKeys(this.#mask.hideValues(measured.readFrom));
    const problem = whyNoResult(metrics, this.#shard.needs);
    if (problem) throw new RunFailure('error', problem);
    const [seconds, curves] = [this.seconds, this.#curves.curves()];
    return outcomeOf({ kind: 'result', metrics, seconds, curves, runtime, ...(readFrom && { readFrom }) });
  }

  /** A failure, unless `diverged_if` says that it is a result. Paths are shown as the user knows them. */
  failed(error: unknown, workingFolder: string | undefined): Outcome {
    const { code, needs } = this.#shard;
    const known = error instanceof RunFailure ? error : new RunFailure('crash', messageOf(error));
    const { reason, thrown } = known;
    this.#output.end();
    // Colours may have stood in the middle of a secret.
    const output = this.#mask.hide(stripVTControlCharacters(this.log.bytes().toString()));
    const message = withOutput(this.#mask.hide(known.message), lastLines(output));
    const exhausted = reason === 'timeout' ? undefined : (known.exhausted ?? memoryExhausted(message));
    const { divergedIf } = code.reading;
    try {
      const pattern =
        divergedIf !== undefined && reason !== 'timeout' && !exhausted && compilePattern(divergedIf);
      if (
        pattern &&
        matchInTime(() => `${output}\n${thrown}`.split(/[\r\n]+/).some((line) => pattern.test(line)))
      ) {
        return this.succeeded({
          metrics: Object.fromEntries(needs.map((name) => [name, Number.NaN])),
          runtime: {},
        });
      }
    } catch (patternError) {
      return failure('error', messageOf(patternError));
    }
    return failure(reason, workingFolder ? message.replaceAll(workingFolder + sep, '') : message, exhausted);
  }
}
