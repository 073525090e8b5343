// How a study grows as its results come in. It looks only at whole stages, so no order of arrival can matter.
import type { Config } from '../model/config.ts';
import { isTwin, type Study, type System } from '../model/study.ts';
import { baselineOf } from '../model/tasks.ts';
import { PAIRS_PER_LOOK } from '../stats/sequential.ts';
import type { Board } from './board.ts';
import { extendedGrids } from './extension.ts';
import { isDecided } from './judge.ts';

/** In a null study, the baseline's twin takes whichever config the baseline has won with. */
function withTwinsSettled({ study, systems }: Board): Study | undefined {
  const winnerOf = (twin: System): Config => {
    const original = systems.get(baselineOf(study, twin).name);
    return original?.system.configs[original.leader()] ?? {};
  };
  const isSettled = (system: System): boolean =>
    !isTwin(system) || JSON.stringify(system.configs) === JSON.stringify([winnerOf(system)]);
  if (study.systems.every(isSettled)) return undefined;
  const settled = study.systems.map((system) =>
    isTwin(system) ? { ...system, configs: [winnerOf(system)] } : system,
  );
  return { ...study, systems: settled as Study['systems'] };
}

function withMorePairs(board: Board): Study | undefined {
  const { study } = board;
  const { done, total } = board.progress('pair');
  if (!study.sequential || done < total) return undefined;
  const { firstPairs, furtherSeeds } = study.sequential;
  const next = furtherSeeds.slice(study.seeds.length - firstPairs).slice(0, PAIRS_PER_LOOK);
  if (next.length === 0) return undefined;
  for (const judgement of board.judgements())
    if (!isDecided(judgement)) return { ...study, seeds: [...study.seeds, ...next] };
  return undefined;
}

/** The study with the configs or the seeds that it now wants as well, if it wants any. */
export function grown(board: Board): Study | undefined {
  if (board.isTuning) return undefined;
  return extendedGrids(board) ?? withTwinsSettled(board) ?? withMorePairs(board);
}

/** Without what it has grown. */
export function asSubmitted(study: Study): Study {
  const systems = study.systems.map(({ extensions = [], ...system }) => {
    const added = extensions.reduce((sum, { configs }) => sum + configs, 0);
    return { ...system, configs: system.configs.slice(0, system.configs.length - added) };
  });
  return {
    ...study,
    systems: systems as Study['systems'],
    seeds: study.seeds.slice(0, study.sequential?.firstPairs),
  };
}
