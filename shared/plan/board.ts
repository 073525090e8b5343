// A study's counted scores, a number for each shard, so that a million take little room. The plan, the report and
// the consoles all read it.
import { type Config, configValues, labelOf, sweptKeys } from '../model/config.ts';
import type { Metrics } from '../model/metrics.ts';
import type { Shard } from '../model/shard.ts';
import { looksOf, type Phase, type Study, type System } from '../model/study.ts';
import { comparisonsOf } from '../model/tasks.ts';
import { mean } from '../stats/summary.ts';
import type { ConfigValues, Tuning } from '../wire/report.ts';
import type { ShardPlace } from '../wire/views.ts';
import { type Judgement, judge, type PairedScores } from './judge.ts';
import { type Scoring, scoreIn, scoreOn, scoringOf, UNREACHED, witnessOf } from './scores.ts';
import { bestConfig, type ConfigScore, isTuned } from './selection.ts';

/** In place of a score that is not in yet. */
const PENDING = Infinity;

export const isPending = (score: number | undefined): boolean => score === undefined || score === PENDING;

export const placeOf = ({ system, configIndex, seed }: Shard): ShardPlace => ({
  system,
  config_index: configIndex,
  seed,
});

export const scoreOf = (study: Study, phase: Phase, metrics: Metrics): number =>
  scoreIn(scoringOf(study), phase, metrics);

/** A result that a study counts. */
export interface CountedScore {
  phase: Phase;
  system: string;
  /** As JSON. */
  config: string;
  seed: number;
  metrics: Metrics;
  attemptId: string;
}

export class SystemBoard {
  readonly system: System;
  /** Tuning has a row of seeds for each config. Pairs have one row. */
  readonly scores: Record<Phase, Float64Array>;
  /** For each pair. */
  readonly witnesses: Float64Array;
  /** For each guard, a row of pairs. */
  readonly guardScores: Float64Array[];
  readonly #study: Study;
  readonly #scoring: Scoring;
  readonly #sweep: (ConfigScore | undefined)[] = [];
  #indexes: Map<string, number> | undefined;
  #configs: ConfigValues[] | undefined;
  #sweptKeys: string[] | undefined;

  constructor(study: Study, system: System) {
    this.#study = study;
    this.#scoring = scoringOf(study);
    this.system = system;
    const tuningSize = isTuned(system) ? system.configs.length * study.tuningSeeds.length : 0;
    this.scores = {
      tune: new Float64Array(tuningSize).fill(PENDING),
      pair: new Float64Array(study.seeds.length).fill(PENDING),
    };
    this.witnesses = this.scores.pair.slice();
    this.guardScores = (study.guards ?? []).map(() => this.scores.pair.slice());
  }

  get paired(): PairedScores {
    return {
      scores: [...this.scores.pair],
      witnesses: [...this.witnesses],
      guards: this.guardScores.map((row) => [...row]),
    };
  }

  get configs(): ConfigValues[] {
    this.#configs ??= this.system.configs.map(configValues);
    return this.#configs;
  }

  get sweptKeys(): string[] {
    this.#sweptKeys ??= sweptKeys(this.configs);
    return this.#sweptKeys;
  }

  label = (index: number): string => labelOf(this.configs[index] ?? {}, this.sweptKeys);

  /** `json` is a config as the ledger holds it. */
  indexOf(json: string): number {
    this.#indexes ??= new Map(this.system.configs.map((config, index) => [JSON.stringify(config), index]));
    return this.#indexes.get(json) ?? -1;
  }

  set(phase: Phase, configIndex: number, cell: number, metrics: Metrics): void {
    const scoring = this.#scoring;
    this.scores[phase][cell] = scoreIn(scoring, phase, metrics);
    if (phase === 'tune') {
      this.#sweep[configIndex] = undefined;
      return;
    }
    this.witnesses[cell] = witnessOf(scoring, metrics);
    for (const [index, { metric }] of (scoring.guards ?? []).entries())
      (this.guardScores[index] as Float64Array)[cell] = scoreOn(scoring, metric, metrics);
  }

  /** Undefined while it has no run. Summed in seed order, so that its last bit does not depend on which finished first. */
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
      notReached: inSeedOrder.filter((each) => each === UNREACHED).length,
    };
    this.#sweep[index] = score;
    return score;
  }

  /** The position of the config that leads so far. */
  leader(): number {
    const sweep = this.system.configs.flatMap((_, index) => this.tuningScore(index) ?? []);
    return this.system.configs.indexOf(bestConfig(this.system, sweep, this.#study.selectGoal));
  }

  /** As the report gives it. */
  tuning(): Tuning {
    const sweep = (isTuned(this.system) ? this.configs : []).map((cfg, index) => {
      const { finiteMean = Number.NaN, diverged = 0, notReached = 0 } = this.tuningScore(index) ?? {};
      return {
        cfg,
        mean: diverged + notReached > 0 ? null : finiteMean,
        diverged,
        ...(notReached > 0 && { not_reached: notReached }),
      };
    });
    return { best_cfg: this.configs[this.leader()] ?? {}, sweep };
  }
}

export class Board {
  readonly study: Study;
  /** By name, the baseline first. */
  readonly systems: Map<string, SystemBoard>;
  readonly tuned: SystemBoard[];
  readonly #columns: Record<Phase, Map<number, number>>;

  constructor(study: Study) {
    this.study = study;
    this.systems = new Map(study.systems.map((system) => [system.name, new SystemBoard(study, system)]));
    this.tuned = [...this.systems.values()].filter(({ system }) => isTuned(system));
    const columnsOf = (seeds: number[]): Map<number, number> =>
      new Map(seeds.map((seed, column) => [seed, column]));
    this.#columns = { tune: columnsOf(study.tuningSeeds), pair: columnsOf(study.seeds) };
  }

  /** The same scores, for the study that this one has grown into. Configs and seeds are only ever added at the end. */
  grownTo(study: Study): Board {
    const board = new Board(study);
    for (const [name, { scores, witnesses, guardScores }] of this.systems) {
      const own = board.systems.get(name);
      for (const phase of ['tune', 'pair'] as const) own?.scores[phase].set(scores[phase]);
      own?.witnesses.set(witnesses);
      for (const [index, row] of guardScores.entries()) own?.guardScores[index]?.set(row);
    }
    return board;
  }

  seedsOf = (phase: Phase): number[] => (phase === 'tune' ? this.study.tuningSeeds : this.study.seeds);

  columnOf = (phase: Phase, seed: number): number | undefined => this.#columns[phase].get(seed);

  /** Where a shard lies among its system's scores. */
  cellOf(phase: Phase, { config_index, seed }: ShardPlace): number | undefined {
    const column = this.columnOf(phase, seed);
    if (column === undefined || phase === 'pair') return column;
    return config_index * this.study.tuningSeeds.length + column;
  }

  count(phase: Phase, place: ShardPlace, metrics: Metrics): void {
    const cell = this.cellOf(phase, place);
    if (cell !== undefined) this.systems.get(place.system)?.set(phase, place.config_index, cell, metrics);
  }

  /** Adds a result as the ledger holds it, and says where it went. */
  countStored(row: CountedScore): ShardPlace {
    const place = this.placeOf(row);
    this.count(row.phase, place, row.metrics);
    return place;
  }

  placeOf({ system, config, seed }: Pick<CountedScore, 'system' | 'config' | 'seed'>): ShardPlace {
    return { system, config_index: this.systems.get(system)?.indexOf(config) ?? -1, seed };
  }

  /** Whether tuning has this shard too, so that its pair adds nothing to the study's size. */
  isRepeat(phase: Phase, system: string, seed: number): boolean {
    return (
      phase === 'pair' && this.#columns.tune.has(seed) && this.tuned.some((own) => own.system.name === system)
    );
  }

  get isTuning(): boolean {
    return this.tuned.some(({ scores }) => scores.tune.includes(PENDING));
  }

  /** By system, the position of its config for the pairs, where that is settled. */
  chosen(): Map<string, number> {
    const { isTuning } = this;
    const settled = [...this.systems].filter(([, own]) => !isTuning || !isTuned(own.system));
    return new Map(settled.map(([name, own]) => [name, own.leader()]));
  }

  /** In the order that they run. Systems alternate, so that one that is broken fails the study within its first shards. */
  *placesIn(phase: Phase, wanted: 'pending' | 'counted', onlySeed?: number): Generator<ShardPlace> {
    const isWanted = (score: number | undefined): boolean =>
      score !== undefined && isPending(score) === (wanted === 'pending');
    const seeds = this.seedsOf(phase);
    const longest = Math.max(0, ...this.tuned.map(({ system }) => system.configs.length));
    // Pairs are not known until tuning has ended.
    const chosen = phase === 'pair' && !this.isTuning ? this.chosen() : [];
    for (const [column, seed] of seeds.entries()) {
      if (seed !== (onlySeed ?? seed)) continue;
      for (let index = 0; phase === 'tune' && index < longest; index++)
        for (const { system, scores } of this.tuned)
          if (isWanted(scores.tune[index * seeds.length + column]))
            yield { system: system.name, config_index: index, seed };
      for (const [system, config_index] of chosen)
        if (isWanted(this.systems.get(system)?.scores.pair[column])) yield { system, config_index, seed };
    }
  }

  *places(wanted: 'pending' | 'counted', onlySeed?: number): Generator<ShardPlace> {
    yield* this.placesIn('tune', wanted, onlySeed);
    yield* this.placesIn('pair', wanted, onlySeed);
  }

  /** Of each idea, once every pair is in. */
  judgements(): Generator<Judgement> {
    const { study } = this;
    const pairedOf = ({ name }: System): PairedScores => (this.systems.get(name) as SystemBoard).paired;
    return judge(
      { ...scoringOf(study), goal: study.goal, margin: study.margin, looks: looksOf(study) },
      comparisonsOf(study).map(({ baseline, idea }) => ({
        baseline: pairedOf(baseline),
        idea: pairedOf(idea),
      })),
    );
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

/** For those who only look at a board that another keeps. */
export type ReadonlyBoard = Omit<Board, 'count' | 'countStored' | 'grownTo'>;
