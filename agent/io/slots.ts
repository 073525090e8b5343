// Runs attempts, each on a runner that is kept warm for the next shard of the same code.
import type { Code } from '#shared/code';
import { messageOf } from '#shared/errors';
import { timing } from '#shared/limits';
import { hashData } from '#shared/node/hash';
import { builtFile } from '#shared/node/installation';
import { type Progress, progressSchema } from '#shared/protocol';
import type { Outcome, Shard } from '#shared/shard';
import { CurveRecorder } from '../core/curves.ts';
import { failure, outcomeOf } from '../core/outcome.ts';
import { RunFailure, type Runner } from '../runners/runner.ts';
import { WarmRunner } from '../runners/warm-runner.ts';
import { Processes } from './processes.ts';

const TAIL_BYTES = 2000;

export class Slots {
  readonly #count: number;
  readonly #processes = new Processes();
  readonly #busy = new Map<string, Runner>();
  /** The longest idle first. */
  readonly #idle: { codeHash: string; runner: Runner }[] = [];

  constructor(count: number) {
    this.#count = count;
  }

  /** Never rejects: whatever goes wrong is the attempt's outcome. */
  async run(attemptId: string, shard: Shard, onProgress: (progress: Progress) => void): Promise<Outcome> {
    const startedAtMs = performance.now();
    const codeHash = hashData(shard.code);
    const curves = new CurveRecorder();
    let tail = Buffer.alloc(0);
    let toldAtMs = -Infinity;
    try {
      const runner = this.#takeIdle(codeHash) ?? this.#startRunner(shard.code);
      this.#busy.set(attemptId, runner);
      const measured = await runner.run(shard, {
        onOutput(chunk) {
          tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
        },
        onProgress(progress) {
          if (!progressSchema.safeParse(progress).success) return;
          curves.add(progress.step, progress.metrics);
          if (performance.now() - toldAtMs < timing.progressMs) return;
          toldAtMs = performance.now();
          onProgress(progress);
        },
      });
      if (this.#busy.delete(attemptId)) this.#idle.push({ codeHash, runner });
      const seconds = (performance.now() - startedAtMs) / 1000;
      return outcomeOf(
        { kind: 'result', ...measured, seconds, curves: curves.curves() },
        shard.needs,
        tail.toString(),
      );
    } catch (error) {
      await this.stop(attemptId);
      return failure(error instanceof RunFailure ? error.reason : 'crash', messageOf(error), tail.toString());
    }
  }

  async stop(attemptId: string): Promise<void> {
    const runner = this.#busy.get(attemptId);
    this.#busy.delete(attemptId);
    await runner?.close();
  }

  #takeIdle(codeHash: string): Runner | undefined {
    const index = this.#idle.findLastIndex((idle) => idle.codeHash === codeHash);
    return index < 0 ? undefined : this.#idle.splice(index, 1)[0]?.runner;
  }

  #startRunner(code: Code): Runner {
    if (this.#idle.length + this.#busy.size >= this.#count) void this.#idle.shift()?.runner.close();
    // The invite holds a token, which is no business of a shard's.
    const { PAIRGRID_URL: _, ...env } = process.env;
    const args = [builtFile('agent/runners/tfjs/main.js'), code.track];
    return new WarmRunner(this.#processes, { program: process.execPath, args, env });
  }

  async close(): Promise<void> {
    const runners = [...this.#busy.values(), ...this.#idle.map((idle) => idle.runner)];
    await Promise.all(runners.map((runner) => runner.close()));
    this.#processes.close();
  }
}
