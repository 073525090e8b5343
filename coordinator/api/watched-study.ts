// What is kept of a study while someone looks at it, so that each look costs only what has changed.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { limits } from '#shared/model/limits';
import type { Phase } from '#shared/model/study';
import { shardKeys } from '#shared/node/shard-keys';
import { Board, isPending, placeOf, scoreOf } from '#shared/plan/board';
import { warningsBeforeRunning } from '#shared/plan/design-warnings';
import { curveFigures } from '#shared/report/figures/curves';
import { SweepLayout } from '#shared/report/figures/sweep';
import type { StudyStatus } from '#shared/wire/api';
import type { CurveFigure, Figures } from '#shared/wire/figures';
import type { Warning } from '#shared/wire/report';
import type { StudyView } from '#shared/wire/views';
import { running, type State } from '../core/state.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { boardFigures } from './board-figures.ts';
import { gridsOf, type LiveShard, type Zoom } from './grids.ts';

export class WatchedStudy {
  readonly board: Board;
  readonly keyOf: ReturnType<typeof shardKeys>;
  /** Those of its report, once it has one. */
  finalFigures: Figures | undefined;
  /** Settles once `finalFigures` is set. */
  reported: Promise<void> | undefined;
  /** It is never dropped while someone waits for it. */
  waiters = 0;
  isLoaded: boolean;
  readonly loaded: Promise<void>;
  lookedAtMs = performance.now();
  readonly #id: string;
  readonly #ledger: Ledger;
  readonly #warnings: Warning[];
  readonly #layout: SweepLayout;
  #curves = { of: '', figures: [] as CurveFigure[] };

  /** A study under way lends the board of its plan. */
  constructor(ledger: Ledger, id: string, board: Board | undefined) {
    this.#id = id;
    this.#ledger = ledger;
    this.board = board ?? new Board(ledger.study(id));
    const { study, tuned } = this.board;
    this.keyOf = shardKeys(study);
    this.#warnings = warningsBeforeRunning(study);
    this.#layout = new SweepLayout(tuned.map(({ system, configs }) => ({ name: system.name, configs })));
    this.isLoaded = board !== undefined;
    this.loaded = board ? Promise.resolve() : this.#load();
  }

  /** A few rows at each turn of the event loop, so that a large study never holds the scheduler up. */
  async #load(): Promise<void> {
    for (const page of this.#ledger.counted.pages(this.#id)) {
      for (const row of page) this.board.count(row.phase, this.board.placeOf(row), row.metrics);
      await nextTurn();
    }
    this.isLoaded = true;
  }

  #liveShards(state: State, { failure }: StudyStatus, phase: Phase): LiveShard[] {
    if (failure) return [{ ...failure, config_index: failure.config_index ?? -1, phase, state: 'failed' }];
    const items = [...(state.studies.get(this.#id)?.groups ?? [])].flatMap((group) => group.items);
    return items.flatMap(({ shard, group, results, failedOn }): LiveShard[] => {
      const place = { ...placeOf(shard), phase: group.phase };
      const [result] = results.values();
      if (running(state.leasesByKey.get(shard.key)).length > 0) return [{ ...place, state: 'running' }];
      if (result) return [{ ...place, state: scoreOf(this.board.study, group.phase, result.metrics) }];
      return failedOn.length > 0 ? [{ ...place, state: 'failed' }] : [];
    });
  }

  /** Of the pairs once there are any, and until then of each system's leading config. */
  #curveFigures(phase: Phase, chosen: ReadonlyMap<string, number>): CurveFigure[] {
    const { board } = this;
    const seeds = board.seedsOf(phase);
    const shown = [...board.systems].map(([name, own]) => {
      const { scores } = own;
      const index = chosen.get(name) ?? own.leader();
      const start = phase === 'tune' ? index * seeds.length : 0;
      return {
        name,
        index,
        seeds: seeds
          .filter((_, column) => !isPending(scores[phase][start + column]))
          .slice(0, limits.view.curveSeeds),
      };
    });
    const of = JSON.stringify([phase, shown]);
    if (of === this.#curves.of) return this.#curves.figures;
    const systems = shown.map(({ name, index, seeds: finished }) => {
      const config = board.systems.get(name)?.system.configs[index] ?? {};
      const attemptIds = finished.flatMap(
        (seed) => this.#ledger.counted.attemptOf(this.#id, name, config, seed) ?? [],
      );
      return { name, runs: attemptIds.map((attemptId) => this.#ledger.details(attemptId).curves) };
    });
    this.#curves = { of, figures: curveFigures(phase, systems, [board.study.metric, board.study.selectOn]) };
    return this.#curves.figures;
  }

  view(state: State, status: StudyStatus, zoom: Zoom): StudyView {
    const { board } = this;
    const stages = { tune: board.progress('tune'), pair: board.progress('pair') };
    const isTuning = stages.tune.done < stages.tune.total;
    const chosen = board.chosen();
    const curves = this.#curveFigures(stages.pair.done > 0 ? 'pair' : 'tune', chosen);
    return {
      status,
      stages,
      how_to_run: board.study.about.howToRun,
      grids: gridsOf(board, chosen, this.#liveShards(state, status, isTuning ? 'tune' : 'pair'), zoom),
      figures: this.finalFigures
        ? { ...this.finalFigures, curves }
        : boardFigures(board, this.#layout, chosen, curves, this.#warnings),
    };
  }
}
