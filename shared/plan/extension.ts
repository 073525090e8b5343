// `extend_grid`: further points past the edge at which some system did best.
import { type Config, keysOf } from '../model/config.ts';
import { LEARNING_RATE } from '../model/settings.ts';
import { isTwin, type Side, type Study, type System } from '../model/study.ts';
import type { Board, SystemBoard } from './board.ts';

/** Ascending. Empty unless each config has a positive number there, and they differ. */
function axisOf({ configs }: Pick<System, 'configs'>, key: string): number[] {
  const values = [...new Set(configs.map((config) => Number(config[key])))].sort((a, b) => a - b);
  return values.length > 1 && values.every((value) => value > 0) ? values : [];
}

/** The learning rate, or else the only number that is swept. Another's range may well have an end that nobody has stated. */
export function keyToExtend(systems: readonly Pick<System, 'configs'>[]): string | undefined {
  const swept = keysOf(systems.flatMap(({ configs }) => configs)).filter((key) =>
    systems.some((system) => axisOf(system, key).length > 0),
  );
  return swept.find((key) => LEARNING_RATE.test(key)) ?? (swept.length === 1 ? swept[0] : undefined);
}

/** The configs at that edge, each moved past it by the ratio of the edge's last step. */
export function configsPast(system: Pick<System, 'configs'>, key: string, side: Side): Config[] {
  const axis = axisOf(system, key);
  const [edge, before] = side === 'low' ? axis : axis.toReversed();
  if (edge === undefined || before === undefined) return [];
  const exact = edge * (edge / before);
  const isWhole = system.configs.every((config) => /^\d+$/.test(config[key] ?? ''));
  const candidates = isWhole
    ? [Math.round(exact)]
    : [3, 6, 12].map((digits) => Number(exact.toPrecision(digits)));
  // A probability or a momentum ends at 1.
  const ceiling = edge < 1 && !LEARNING_RATE.test(key) ? 1 : Infinity;
  const value = candidates.find((each) =>
    side === 'low' ? each > 0 && each < edge : each > edge && each < ceiling,
  );
  if (value === undefined) return [];
  const literal = isWhole || /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
  return system.configs
    .filter((config) => Number(config[key]) === edge)
    .map((config) => ({ ...config, [key]: literal }));
}

function edgeWonAt(own: SystemBoard, key: string): Side | undefined {
  const { system } = own;
  const axis = axisOf(system, key);
  if (axis.length === 0) return undefined;
  const leader = own.leader();
  const best = own.tuningScore(leader);
  if (best?.diverged) return 'low';
  const value = Number(system.configs[leader]?.[key]);
  // A winner that only tied shows no trend to follow.
  const isTied = system.configs.some(
    (config, index) =>
      Number(config[key]) !== value && own.tuningScore(index)?.finiteMean === best?.finiteMean,
  );
  if (isTied) return undefined;
  return value === axis[0] ? 'low' : value === axis.at(-1) ? 'high' : undefined;
}

/** One more point for every system of each task that wants one. Where both edges are wanted, they take turns. */
export function extendedGrids({ study, systems }: Board): Study | undefined {
  if (!study.extendGrid) return undefined;
  const { key, points } = study.extendGrid;
  const sideOf = (task: string | undefined): Side | undefined => {
    const rivals = [...systems.values()].filter(({ system }) => system.task === task);
    const earlier = rivals
      .map(({ system }) => system.extensions ?? [])
      .reduce((a, b) => (b.length > a.length ? b : a));
    const wanted = rivals.flatMap((own) => {
      const side = edgeWonAt(own, key);
      return side && configsPast(own.system, key, side).length > 0 ? [side] : [];
    });
    if (earlier.length >= points) return undefined;
    return wanted.find((side) => side !== earlier.at(-1)?.side) ?? wanted[0];
  };
  const sides = new Map(
    [...new Set(study.systems.map(({ task }) => task))].map((task) => [task, sideOf(task)]),
  );
  if (![...sides.values()].some(Boolean)) return undefined;
  const extended = study.systems.map((system): System => {
    const side = sides.get(system.task);
    if (!side || isTwin(system)) return system;
    const added = configsPast(system, key, side);
    const extensions = [...(system.extensions ?? []), { side, configs: added.length }];
    return { ...system, configs: [...system.configs, ...added], extensions };
  });
  return { ...study, systems: extended as Study['systems'] };
}
