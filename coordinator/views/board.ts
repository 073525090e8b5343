// A study's counted scores, a number for each shard, laid out so that a million are quick to draw again.
import { type Config, configValues, labelOf, sweptKeys } from '#shared/config';
import { type Metrics, metricValue } from '#shared/metrics';
import type { ConfigValues } from '#shared/report';
import { mean } from '#shared/stats/summary';
import type { Phase, Study, System } from '#shared/study';
import type { ShardPlace } from '#shared/views';
import { SweepLayout } from '../console/figures/sweep.ts';
import { bestConfig, type ConfigScore, hasDiverged, isTuned } from '../study/selection.ts';

/** A score is finite, or one of these two. */
const PENDING = Infinity;
const DIVERGED = Number.NaN;

export const isPending = (score: number | undefined): boolean => score === undefined || score === PENDING;

export function scoreOf(study: Study, phase: Phase, metrics: Metrics): number {
  return hasDiverged(study, metrics)
    ? DIVERGED
    : metricValue(metrics, phase === 'tune' ? study.selectOn : study.metric);
}

export class SystemBoard {
  readonly system: System;
  readonly configs: ConfigValues[];
  readonly sweptKeys: string[];
  /** Tuning has a row of seeds for each config. Pairs have one row. */
  readonly scores: Record<Phase, Float64Array>;
  readonly #study: Study;
  readonly #sweep: (ConfigScore | undefined)[] = [];
  #indexes: Map<string, number> | undefined;

  constructor(study: Study, system: System) {
    this.#study = study;
    this.system = system;
    this.configs = system.configs.map(configValues);
    this.sweptKeys = sweptKeys(this.configs);
    const tuningSize = isTuned(system) ? system.configs.length * study.tuningSeeds.length : 0;
    this.scores = {
      tune: new Float64Array(tuningSize).fill(PENDING),
      pair: new Float64Array(study.seeds.length).fill(PENDING),
    };
  }

  label = (index: number): string => labelOf(this.configs[index] ?? {}, this.sweptKeys);

  /** `json` is a config as the ledger holds it. */
  indexOf(json: string): number {
    this.#indexes ??= new Map(this.system.configs.map((config, index) => [JSON.stringify(config), index]));
    return this.#indexes.get(json) ?? -1;
  }

  set(phase: Phase, configIndex: number, column: number, score: number): void {
    this.scores[phase][phase === 'tune' ? configIndex * this.#study.tuningSeeds.length + column : column] =
      score;
    if (phase === 'tune') this.#sweep[configIndex] = undefined;
  }

  /** Undefined while it has no run. Summed as the plan sums, so that both choose the same winner. */
  tuningScore(index: number): ConfigScore | undefined {
    if (this.#sweep[index]) return this.#sweep[index];
    const { tuningSeeds } = this.#study;
    const row = this.scores.tune.subarray(index * tuningSeeds.length, (index + 1) * tuningSeeds.length);
    if (row.every(isPending)) return undefined;
    const inSeedOrder = [...row.keys()]
      .sort((a, b) => (tuningSeeds[a] ?? 0) - (tuningSeeds[b] ?? 0))
      .map((column) => row[column] ?? PENDING);
    const config = this.system.configs[index] as Config;
    const score = {
      config,
      finiteMean: mean(inSeedOrder.filter(Number.isFinite)),
      diverged: inSeedOrder.filter(Number.isNaN).length,
    };
    this.#sweep[index] = score;
    return score;
  }

  /** The position of the config that leads so far. */
  leader(): number {
    const sweep = this.system.configs.flatMap((_, index) => this.tuningScore(index) ?? []);
    return this.system.configs.indexOf(bestConfig(this.system, sweep, this.#study.selectGoal));
  }
}

export class Board {
  readonly study: Study;
  /** By name, the baseline first. */
  readonly systems: Map<string, SystemBoard>;
  readonly tuned: SystemBoard[];
  readonly sweepLayout: SweepLayout;
  readonly #columns: Record<Phase, Map<number, number>>;

  constructor(study: Study) {
    this.study = study;
    this.systems = new Map(study.systems.map((system) => [system.name, new SystemBoard(study, system)]));
    this.tuned = [...this.systems.values()].filter(({ system }) => isTuned(system));
    this.sweepLayout = new SweepLayout(
      this.tuned.map(({ system, configs }) => ({ name: system.name, configs })),
    );
    const columnsOf = (seeds: number[]): Map<number, number> =>
      new Map(seeds.map((seed, column) => [seed, column]));
    this.#columns = { tune: columnsOf(study.tuningSeeds), pair: columnsOf(study.seeds) };
  }

  seedsOf = (phase: Phase): number[] => (phase === 'tune' ? this.study.tuningSeeds : this.study.seeds);

  columnOf = (phase: Phase, seed: number): number | undefined => this.#columns[phase].get(seed);

  count(phase: Phase, { system, config_index, seed }: ShardPlace, metrics: Metrics): void {
    const column = this.columnOf(phase, seed);
    if (column !== undefined)
      this.systems.get(system)?.set(phase, config_index, column, scoreOf(this.study, phase, metrics));
  }

  /** By system, the position of its config for the pairs, where that is settled. */
  chosen(): Map<string, number> {
    const isTuning = this.tuned.some(({ scores }) => scores.tune.includes(PENDING));
    const settled = [...this.systems].filter(([, own]) => !isTuning || !isTuned(own.system));
    return new Map(settled.map(([name, own]) => [name, own.leader()]));
  }

  /** In the order that they run. Pairs are not known until tuning has ended. */
  *places(wanted: 'pending' | 'counted', onlySeed?: number): Generator<ShardPlace> {
    const seedsOf = (phase: Phase): [number, number][] =>
      [...this.seedsOf(phase).entries()].filter(([, seed]) => seed === (onlySeed ?? seed));
    const isWanted = (score: number | undefined): boolean =>
      score !== undefined && isPending(score) === (wanted === 'pending');
    const width = this.study.tuningSeeds.length;
    const longest = Math.max(0, ...this.tuned.map(({ configs }) => configs.length));
    for (const [column, seed] of seedsOf('tune'))
      for (let index = 0; index < longest; index++)
        for (const { system, scores } of this.tuned)
          if (isWanted(scores.tune[index * width + column]))
            yield { system: system.name, config_index: index, seed };
    const chosen = this.chosen();
    for (const [column, seed] of chosen.size === this.systems.size ? seedsOf('pair') : [])
      for (const [system, config_index] of chosen)
        if (isWanted(this.systems.get(system)?.scores.pair[column])) yield { system, config_index, seed };
  }

  progress(phase: Phase): { done: number; total: number } {
    let [done, total] = [0, 0];
    for (const { scores } of this.systems.values()) {
      total += scores[phase].length;
      for (const score of scores[phase]) if (score !== PENDING) done++;
    }
    return { done, total };
  }
}
